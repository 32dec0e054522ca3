squads_bundled_plugin(teams
    SOURCES board.cpp conversation.cpp crew.cpp founding.cpp import.cpp joining.cpp leaving.cpp
            mail.cpp names.cpp outline.cpp plugin.cpp settings.cpp staffing.cpp status.cpp
            stored.cpp style.cpp swarm.cpp
    LINK squads-speech squads-documents squads-markdown)
file(GLOB prompts CONFIGURE_DEPENDS prompts/*.md)
squads_embed(squads-plugin-teams ${prompts})
file(GLOB styles CONFIGURE_DEPENDS styles/*.json)
squads_data(styles ${styles})
