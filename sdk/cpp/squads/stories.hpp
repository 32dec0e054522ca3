// What other plugins may know of stories and their plans.
#pragma once

#include <squads/report.hpp>

namespace squads {

// The `target` of every run that drafts a plan, and how that of a run of a plan begins.
inline constexpr const char* planning_target = "new-plan";
inline constexpr const char* plan_target_prefix = "plan:";

// The data of "stories.for_run", which takes {run}. It is null unless that was a run of a plan.
struct RunOrigin {
    std::string title;
    std::string plan;    // Its path.
    std::string story;   // "FEATURE/ID". This and the ticket are empty if the plan has none.
    std::string ticket;  // As the tracker spells it.
    SQUADS_FIELDS(title, plan, story, ticket)
};

// The request of `ended_topic`.
struct EndedRun {
    std::string run;
    std::filesystem::path project;
    RunStatus status = RunStatus::Completed;
    std::string target;
    SQUADS_FIELDS(run, project, status, target)
};

}  // namespace squads
