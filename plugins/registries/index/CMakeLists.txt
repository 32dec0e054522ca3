squads_bundled_plugin(index
    SOURCES download.cpp plugin.cpp
    LINK squads-documents squads-http squads-secrets)
