// Turns an outline into a team's teammates and tasks, and judges a planner's.
#pragma once

#include "founding.hpp"
#include "outline.hpp"

namespace squads::teams {

inline constexpr const char* planner_task = "planning";
inline constexpr size_t most_planned_tasks = 40;

// It is frozen when a swarm starts, so nothing that an agent edits can change who is hired.
struct Terms {
    std::vector<PlanTask> specialists;
    Choice choice;
    int parallel = 0;  // 0 is no limit.
    int rework = 0;
    bool checks = false;  // The user has named a check, which then holds outside worktrees too.
    Micros budget = 0;
    bool asks = true;
    SQUADS_FIELDS(specialists, choice, parallel, rework, checks, budget, asks)
};

// The teammates, and then the tasks. Those that wait for no other wait for `gate`, if there is one.
std::vector<PlanTask> staff(const Host& host, const Outline& outline, const Terms& terms,
                            const std::string& gate = {});

// A table as text, and what it may cost.
std::string describe_plan(const Outline& outline, const Terms& terms);
std::string approval_question(const Outline& outline, const Terms& terms);

struct JudgeRequest {
    Terms terms;
    std::filesystem::path artifact;
    bool approved = false;
    SQUADS_FIELDS(terms, artifact, approved)
};

Reply judge_plan(const Host& host, const JudgeRequest& request);

}  // namespace squads::teams
