// A team's desk among an agent's MCP servers.
#pragma once

#include <squads/support/assistant.hpp>

namespace squads {

inline constexpr const char* desk_server = "squads";

inline bool has_desk_server(const AttemptSpec& spec) {
    return !spec.desk.empty() && spec.equipment &&
           spec.equipment->mcp_servers.contains(desk_server);
}

// A server is a program, and nothing can hold it to reading. Only the desk is known to change no
// file.
inline Json servers_at_level(const AttemptSpec& spec) {
    Json servers = Json::object();
    if (spec.permissions != Permissions::Read && spec.equipment &&
        spec.equipment->mcp_servers.is_object()) {
        servers = spec.equipment->mcp_servers;
    } else if (has_desk_server(spec)) {
        servers[desk_server] = spec.equipment->mcp_servers[desk_server];
    }
    return servers;
}

}  // namespace squads
