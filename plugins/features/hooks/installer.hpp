// Puts skills, hooks and the MCP server into one assistant's folder, or takes them out.
#pragma once

#include "assistants.hpp"

namespace squads::hooks {

enum class Direction { Install, Uninstall };

enum class Part { Skill, Team, Swarm, Hook, PromptHook, StatusLine, Server };
SQUADS_ENUM(Part, "skill", "/team", "/swarm", "hook", "prompt-hook", "status-line", "server")

enum class Outcome { Created, Updated, Unchanged, Removed, Kept, Failed };
SQUADS_ENUM(Outcome, "created", "updated", "unchanged", "removed", "kept", "failed")

struct Change {
    std::string assistant;
    Part part = Part::Skill;
    fs::path path;
    Outcome outcome = Outcome::Unchanged;
    std::optional<Problem> problem;  // Why it was kept, or failed.
    SQUADS_FIELDS(assistant, part, path, outcome, problem)
};

struct Job {
    Direction direction = Direction::Install;
    bool project = false;
    bool dry_run = false;
    bool force = false;
    std::vector<std::string> programs;  // Where hooks look for `squads`.
};

// A failure is one part's outcome, so that the rest can go on.
std::vector<Change> apply(const Job& job, const Assistant& assistant, const Folder& folder);

}  // namespace squads::hooks
