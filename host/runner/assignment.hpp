// Makes every choice that a plan leaves open, and refuses what cannot run, before money is spent.
#pragma once

#include "journal/records.hpp"
#include "runner/backends.hpp"
#include "runner/executors.hpp"

namespace squads::runner {

struct Choice {
    const Backend* backend = nullptr;
    std::string model;
};

struct Assignment {
    std::vector<Choice> choices;  // In the order of falling back, as are the task's lanes.
    Permissions permissions = Permissions::Edit;
    std::int64_t timeout_ms = 0;
    std::string obstacle;  // Why it has no choices.
    const Executor* executor = nullptr;
};

struct Assignments {
    std::vector<Assignment> tasks;
    engine::RunRules rules;  // A lane is a position in the backends.
    std::shared_ptr<const Backends> backends;
    std::shared_ptr<Executors> executors;
};

enum class Purpose {
    Run,
    Check,   // If the plan names no assistant, none has to be installed yet.
    Preview  // None has to be.
};

// Tasks that are `finished` run again only if a review sends them back, so they may lack backends.
Assignments assign(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                   Purpose purpose, const std::vector<bool>& finished = {});

// For tasks that have been added to the plan, or replaced.
void assign_more(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                 const std::vector<size_t>& positions, Assignments& assignments);

// Fills in a task's row, for a run that is about to begin or to go on.
void enrol(journal::TaskRecord& record, const PlanTask& task, const Assignment& assignment);

// Gives a task on the board what it takes from the teammate that is about to work on it.
void bind(Plan& plan, Assignments& assignments, size_t task, size_t teammate);

}  // namespace squads::runner
