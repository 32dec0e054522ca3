squads_bundled_plugin(mcp
    SOURCES agent_tools.cpp memory_tools.cpp modify.cpp plugin.cpp protocol.cpp schema.cpp
            transport.cpp user_tools.cpp wording.cpp)
squads_embed(squads-plugin-mcp
    data/agent.md data/agent_tools.json data/memory_tools.json data/user.md data/user_tools.json)
