// The caps that a run shares with other runs.
#pragma once

#include "journal/journal.hpp"
#include "runner/assignment.hpp"

namespace squads::runner {

// Asks the plugins. A fallback cap rises to the largest figure that the user has set for the run.
std::vector<SharedCap> gather_shared_caps(const loader::Session& session, const Plan& plan,
                                          const engine::RunRules& rules);

bool covers(const SharedCap& cap, const PlanTask& task);

// Makes each a pool of the engine's, which the tasks that it covers draw on.
void add_pools(engine::RunRules& rules, const Plan& plan, const journal::RunRecord& run);

// What is left of each, as of the journal's last commit.
engine::event::Balances read_balances(journal::Journal& journal, const journal::RunRecord& run);

std::vector<size_t> pools_of(const PlanTask& task, const journal::RunRecord& run);

}  // namespace squads::runner
