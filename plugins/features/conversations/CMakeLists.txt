squads_bundled_plugin(conversations
    SOURCES archive.cpp extraction.cpp marks.cpp plugin.cpp sources.cpp
    LINK squads-database squads-masking squads-speech PkgConfig::xxhash)
squads_embed(squads-plugin-conversations extract.md recent.sql schema.sql search.sql)

squads_bundled_plugin(conversation-clients SOURCES clients.cpp LINK squads-http)
