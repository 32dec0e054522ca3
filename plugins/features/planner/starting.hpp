// `new-plan`: turns a story, the flags and `planner:` into a run, or into a prompt to copy.
#pragma once

#include <squads/support/sandbox_flags.hpp>

namespace squads::planner {

struct NewPlan {
    std::string story;
    std::string feature;
    bool all = false;
    bool copy = false;
    bool api = false;
    std::optional<std::string> backend;
    std::string model;
    std::string scout_model;
    bool no_scout = false;
    bool no_validation = false;
    bool strict_validation = false;
    std::string effort;
    std::string scout_effort;
    bool no_thinking = false;
    std::optional<double> budget;
    std::optional<double> timeout;
    bool dry_run = false;
    bool detach = false;
    SandboxFlags place;
    SQUADS_FIELDS(story, feature, all, copy, api, backend, model, scout_model, no_scout,
                  no_validation, strict_validation, effort, scout_effort, no_thinking, budget,
                  timeout, dry_run, detach)
};

Reply new_plan(const Host& host, const NewPlan& request);

}  // namespace squads::planner
