squads_bundled_plugin(bridge SOURCES otlp.cpp plugin.cpp routes.cpp LINK squads-web-server)
