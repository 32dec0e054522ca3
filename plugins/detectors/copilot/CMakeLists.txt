squads_bundled_plugin(copilot-detector SOURCES copilot.cpp LINK squads-transcripts)
squads_embed(squads-plugin-copilot-detector detector.json)
