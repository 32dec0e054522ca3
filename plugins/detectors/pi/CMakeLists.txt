squads_bundled_plugin(pi-detector SOURCES pi.cpp LINK squads-transcripts)
squads_embed(squads-plugin-pi-detector detector.json)
