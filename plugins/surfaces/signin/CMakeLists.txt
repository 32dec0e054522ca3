squads_bundled_plugin(signin SOURCES keyboard.cpp plugin.cpp)
