squads_bundled_plugin(planner
    SOURCES ending.cpp filing.cpp plugin.cpp prompts.cpp record.cpp starting.cpp
    LINK squads-story-format)
squads_embed(squads-plugin-planner
    prompts/answer.md prompts/briefing.md prompts/draft.md prompts/mend.md prompts/save.md
    prompts/scout.md prompts/scouted.md)
