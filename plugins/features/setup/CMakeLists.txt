squads_bundled_plugin(setup SOURCES backends.cpp doctor.cpp plugin.cpp LINK squads-documents)
