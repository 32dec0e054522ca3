squads_bundled_plugin(opencode-detector SOURCES opencode.cpp LINK squads-transcripts SQLite::SQLite3)
squads_embed(squads-plugin-opencode-detector detector.json messages.sql)
