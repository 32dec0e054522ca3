squads_bundled_plugin(github SOURCES github.cpp LINK squads-tracker-client)
