find_package(ZLIB REQUIRED)
squads_bundled_plugin(history SOURCES logs.cpp plugin.cpp records.cpp LINK ZLIB::ZLIB)
