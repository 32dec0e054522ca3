squads_bundled_plugin(trackers
    SOURCES connection.cpp evaluating.cpp findings.cpp health.cpp listing.cpp plugin.cpp
            publishing.cpp pushing.cpp remote.cpp settings.cpp solving.cpp ticket_plan.cpp
    LINK squads-documents squads-secrets)
file(GLOB prompts CONFIGURE_DEPENDS prompts/*.md)
squads_embed(squads-plugin-trackers ${prompts})
