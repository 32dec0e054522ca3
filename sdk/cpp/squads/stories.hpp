// What other plugins may know of stories and their plans.
#pragma once

#include <squads/host.hpp>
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

// Empty for a run of anything else, and without the stories plugin.
inline RunOrigin find_origin(const Host& host, const std::string& run) {
    try {
        const Json origin = host.call("stories.for_run", {{"run", run}}).data;
        return origin.is_object() ? origin.get<RunOrigin>() : RunOrigin();
    } catch (const Error& error) {
        if (error.problem().code != "unknown_operation") {
            throw;
        }
        return {};
    }
}

// The request of `ended_topic`.
struct EndedRun {
    std::string run;
    std::filesystem::path project;
    RunStatus status = RunStatus::Completed;
    std::string target;
    SQUADS_FIELDS(run, project, status, target)
};

}  // namespace squads
