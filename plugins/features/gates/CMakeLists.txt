squads_bundled_plugin(gates SOURCES invocation.cpp plugin.cpp policy.cpp scripts.cpp settings.cpp
                            LINK squads-documents)
squads_embed(squads-plugin-gates prompts/followup.md prompts/idle_followup.md prompts/reopen.md)
