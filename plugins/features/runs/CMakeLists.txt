squads_bundled_plugin(runs
    SOURCES archive.cpp history.cpp plugin.cpp race.cpp starting.cpp watch.cpp
    LINK squads-documents)
