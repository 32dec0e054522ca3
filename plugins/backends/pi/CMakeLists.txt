squads_bundled_plugin(pi SOURCES launch.cpp outcome.cpp pi.cpp plugin.cpp)
squads_embed(squads-plugin-pi desk.js extension.js)
