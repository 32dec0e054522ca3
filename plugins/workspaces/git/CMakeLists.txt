squads_bundled_plugin(git
    SOURCES arrange.cpp changes.cpp checkout.cpp checks.cpp found_run.cpp gc.cpp in_place.cpp
            isolated.cpp landing.cpp linked_commits.cpp merge_queue.cpp plugin.cpp pool.cpp
            proposing.cpp repository.cpp run.cpp working_tree.cpp
    LINK squads-documents)
file(GLOB prompts CONFIGURE_DEPENDS prompts/*.md)
squads_embed(squads-plugin-git ${prompts})
