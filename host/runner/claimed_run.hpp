#pragma once

#include <squads/support/prices.hpp>
#include "journal/records.hpp"
#include "runner/assignment.hpp"

namespace squads::runner {

// A run that this process has claimed, with all that is needed to be its runner.
struct ClaimedRun {
    journal::Claim claim;
    journal::Snapshot snapshot;
    Plan plan;
    Assignments assignments;
    Prices prices;
    bool attended = false;  // By a person at the runner's own terminal.
};

}  // namespace squads::runner
