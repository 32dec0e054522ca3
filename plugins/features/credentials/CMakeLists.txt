squads_bundled_plugin(credentials SOURCES auth.cpp checks.cpp plugin.cpp run_setup.cpp secrets.cpp
                                  LINK squads-secrets)
