// `squads swarm`: a team that is planned from a goal, and ends when its tasks have.
#pragma once

#include <squads/support/sandbox_flags.hpp>

namespace squads::teams {

struct SwarmRequest {
    std::string goal;
    std::optional<std::string> tasks;  // A file with the plan.
    Json plan;                         // The plan itself, or a text that holds it.
    bool yes = false;
    std::optional<double> budget;
    std::optional<std::string> backend;
    std::string model;
    std::optional<int> parallel;
    std::optional<std::string> check;
    bool no_check = false;
    bool fix_check = false;
    bool land = false;
    bool squash = false;
    bool detach = false;
    bool dry_run = false;
    SandboxFlags place;
    SQUADS_FIELDS(goal, tasks, plan, yes, budget, backend, model, parallel, check, no_check,
                  fix_check, land, squash, detach, dry_run)
};

Reply swarm(const Host& host, const SwarmRequest& request);

}  // namespace squads::teams
