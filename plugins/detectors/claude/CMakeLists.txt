squads_bundled_plugin(claude-detector SOURCES claude.cpp LINK squads-transcripts)
squads_embed(squads-plugin-claude-detector detector.json)
