squads_bundled_plugin(gemini-detector SOURCES gemini.cpp LINK squads-transcripts)
squads_embed(squads-plugin-gemini-detector detector.json)
