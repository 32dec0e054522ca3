squads_bundled_plugin(runs
    SOURCES approvals.cpp archive.cpp history.cpp pausing.cpp plugin.cpp race.cpp starting.cpp watch.cpp
    LINK squads-documents)
