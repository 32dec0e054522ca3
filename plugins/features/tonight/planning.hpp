// Turns the targets' open goals into rounds of tasks.
#pragma once

#include "night.hpp"

namespace squads::tonight {

struct Terms {
    Row targets;
    double cost_cap = 50;
    std::int64_t stop_at = 0;
    int max_retries = 3;
    std::optional<std::string> check;  // In place of the project's.
    bool no_check = false;
};

// The first round of every goal. All but the first goal are queued.
Plan plan_night(const Host& host, const Terms& terms);

// The goal's first round again, so that no agent's edit to a squad changes what the night may do.
std::vector<PlanTask> next_round(const Host& host, const Night& night, const Pursuit& goal);

}  // namespace squads::tonight
