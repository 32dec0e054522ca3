squads_bundled_plugin(watch SOURCES command.cpp monitor.cpp plugin.cpp LINK squads-tui)
