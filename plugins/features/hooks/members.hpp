// Our MCP server and our status line in JSON settings. Each has one possible key, so if the user
// has something there, theirs stays and adding ours is refused as `not_ours`.
#pragma once

#include "hook_command.hpp"
#include "settings.hpp"

namespace squads::hooks {

// Where an assistant lists its MCP servers.
struct ServerShape {
    std::string user_file;  // From the assistant's folder, or with `from_base` from what holds it.
    std::string project_file;
    bool from_base = false;
    Json options = Json::object();  // The rest of the entry, and any `args` in place of ours.
    bool comments = false;
    SQUADS_FIELDS(user_file, project_file, from_base, options, comments)
};

// If ours is there already, only its command is brought up to date.
std::string with_server(const fs::path& path, const Content& settings, const ServerShape& shape,
                        const std::string& program);
Content without_server(const fs::path& path, const Content& settings, const ServerShape& shape);

std::string with_status_line(const fs::path& path, const Content& settings,
                             const HookCommand& command);
Content without_status_line(const fs::path& path, const Content& settings);

// The refusal, for settings of any syntax. `place` is "path:line".
Error server_not_ours(const std::string& place);

}  // namespace squads::hooks
