squads_bundled_plugin(config SOURCES audit.cpp editing.cpp plugin.cpp schema.cpp showing.cpp
                             LINK squads-secrets)
squads_embed(squads-plugin-config schema.json)
