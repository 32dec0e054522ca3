// Our MCP server in Codex's config.toml, with the promises of members.hpp.
#pragma once

#include "members.hpp"

namespace squads::hooks {

std::string with_toml_server(const fs::path& path, const Content& settings,
                             const ServerShape& shape, const std::string& program);

// Tables below ours, which Codex adds when a tool is approved, go too: alone, they are an error.
Content without_toml_server(const fs::path& path, const Content& settings);

}  // namespace squads::hooks
