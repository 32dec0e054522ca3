// What the two kinds of workspace share in one run.
#pragma once

#include "checks.hpp"
#include "refs.hpp"

namespace squads::git {

struct Run {
    explicit Run(const OpenedRun& opened);

    const OpenedRun opened;
    const Settings settings;
    const RunRefs refs;
    Checks checks;

    std::string commit_message(const Turn& turn) const;
};

// Adds how much a task changed, and which tests among that were there before.
void add_changes(Receipt& receipt, const std::vector<Change>& changes);

}  // namespace squads::git
