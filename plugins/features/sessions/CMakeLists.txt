squads_bundled_plugin(sessions
    SOURCES census.cpp detection.cpp history.cpp lifecycle.cpp listing.cpp load.cpp locator.cpp
            logbook.cpp plugin.cpp process_table.cpp rules.cpp servers.cpp summary.cpp workers.cpp
    LINK squads-documents)
