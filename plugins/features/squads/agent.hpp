// An agent's definition: markdown with sections or front matter, or pi-squad's JSON.
#pragma once

#include "page.hpp"

namespace squads::roster {

struct Agent {
    std::string name;
    std::string source;  // squad, project, user or built-in.
    fs::path path;
    std::string description;
    std::string role;
    std::string instructions;
    Row backends;
    std::string model;
    std::string effort;
    Row tools;  // As Claude Code's rules.
    Permissions permissions = Permissions::Edit;
    Row skills;
    Row context_from;
    Budget budget;
    std::optional<std::int64_t> timeout_ms;
    std::optional<int> retries;
    std::string workspace;
    std::string executor;
    std::string check;
    std::optional<int> rework;
    std::optional<size_t> max_context_bytes;
    bool disabled = false;

    Row doubts;
};

Agent read_agent(const Page& page);
Agent read_agent(const Document& json);
Agent load_agent(const fs::path& path);

// "Bash(gh:*, git:*)" is two rules. Prose such as "the company wiki" is none.
Row rules_for(const Row& tools);

// Empty, with a doubt added, if it is none of the known levels.
std::string effort_named(std::string_view text, const fs::path& path, Row& doubts);

}  // namespace squads::roster
