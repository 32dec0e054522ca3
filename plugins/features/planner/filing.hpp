// Gives a draft its number, its name and its place among the plans.
#pragma once

#include "job.hpp"

namespace squads::planner {

struct Destination {
    stories::PlanFile plan;
    std::vector<stories::PlanFile> superseded;  // Never a finished one, for a partial plan.
    bool is_listed = true;  // A partial plan beside a finished one has no row of its own.
};

// These three need the layout's lock.
Destination choose_destination(const stories::Layout& layout, const Job& job, bool partial);

// Copies the plan to the trash if it exists, before someone else writes over it.
void keep_earlier_copy(const stories::Layout& layout, const stories::PlanFile& plan);

struct Draft {
    std::string run;
    std::string credit;  // "claude/sonnet, at TIME, ..."
    std::string text;
    std::string shortfall;  // Why it is partial, if it is.
};

// Whatever it replaces goes to the trash first.
stories::PlanFile file_draft(const stories::Layout& layout, const Job& job, const Draft& draft);

// The plan that this run has filed, if any.
std::optional<stories::PlanFile> filed_by(const stories::Layout& layout, const Job& job,
                                          const std::string& run);

// A model's answer without the remarks before its title, or a fence around the whole.
std::string plan_in_answer(std::string_view answer);

}  // namespace squads::planner
