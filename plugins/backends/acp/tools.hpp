// An agent's tool calls, and which of them its level allows.
#pragma once

#include <squads/support/assistant.hpp>

namespace squads::acp {

// One call, gathered from its updates: each carries only what has changed.
struct Call {
    std::string id;
    std::string kind = "other";
    std::string title;
    std::string command;
    std::string server;  // The MCP server, if the agent says.
    Row paths;
    Json arguments;  // Or, from an agent that does not give them, the changes that it shows.
    bool shown = false;

    void update(Node fields);
    bool writes() const { return kind == "edit" || kind == "delete" || kind == "move"; }
    ToolCall describe(const AttemptSpec& spec) const;
    std::string in_full() const;
};

// Nothing if the call is allowed.
std::optional<Denial> judge(const AttemptSpec& spec, const Call& call);

// Whether the user may allow a call that the level does not. Landlock would still refuse a write,
// and another mode may be one that asks for nothing.
bool is_worth_asking(const AttemptSpec& spec, const Call& call);

}  // namespace squads::acp
