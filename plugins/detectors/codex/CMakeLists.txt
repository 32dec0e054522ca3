squads_bundled_plugin(codex-detector SOURCES codex.cpp LINK squads-transcripts)
squads_embed(squads-plugin-codex-detector detector.json)
