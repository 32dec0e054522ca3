squads_bundled_plugin(remote
    SOURCES berth.cpp code.cpp courier.cpp frames.cpp link.cpp nodes.cpp parcels.cpp plugin.cpp
            readiness.cpp renaming.cpp station.cpp survey.cpp target.cpp
    LINK squads-documents)
