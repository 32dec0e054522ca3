// What a run has changed, as its refs tell it.
#pragma once

#include <squads/report.hpp>

#include "refs.hpp"
#include "repository.hpp"

namespace squads::git {

// From one tree to another.
struct Step {
    std::string from;
    std::string to;
};

struct RunChanges {
    RunChanges(const Repository& repository, const std::string& id);

    RunRefs refs;
    std::map<std::string, Commit> all;  // By ref.

    std::optional<Commit> base;
    std::vector<Commit> merged;  // Oldest first.
    size_t landed = 0;           // How many of those.

    // In the checkout, oldest first. The user's own changes lie between them.
    std::vector<Step> undone;
    std::vector<Step> in_place;

    Row unmerged;  // Refs with work that is not on the branch.

    std::optional<Commit> at(const std::string& ref) const;
    const Commit& landed_commit() const { return landed == 0 ? base.value() : merged[landed - 1]; }
};

Reply find_edits(const Host& host, const RunReport& run);

}  // namespace squads::git
