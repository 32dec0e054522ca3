squads_bundled_plugin(hooks
    SOURCES assistants.cpp hook_command.cpp hook_entry.cpp installer.cpp json_editor.cpp live.cpp
            mark.cpp members.cpp plugin.cpp settings.cpp stamp.cpp toml_server.cpp
            toml_statements.cpp
    LINK squads-documents Boost::headers)
squads_embed(squads-plugin-hooks
    data/assistants.json data/opencode.js data/pi.js data/prelude.js data/skill.md data/swarm.md
    data/team.md)
