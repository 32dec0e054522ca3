squads_bundled_plugin(tonight
    SOURCES minding.cpp morning.cpp night.cpp notify.cpp outputs.cpp planning.cpp plugin.cpp
            setbacks.cpp starting.cpp stop_time.cpp
    LINK squads-documents)
squads_embed(squads-plugin-tonight
    prompts/goal.md prompts/next_round.md prompts/no_goal.md prompts/wrap_up.md)
