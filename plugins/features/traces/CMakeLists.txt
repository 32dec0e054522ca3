squads_bundled_plugin(traces SOURCES plugin.cpp)

squads_bundled_plugin(trace-exporter
    SOURCES exporter.cpp spans.cpp
    LINK squads-http squads-masking PkgConfig::xxhash)
