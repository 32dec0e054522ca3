// Decides where each task of a plan works, and what checks it.
#pragma once

#include <set>
#include <squads/clean_worktree.hpp>
#include <squads/support/trust.hpp>
#include <squads/turn.hpp>

#include "repository.hpp"

namespace squads::git {

// Frozen with the plan.
struct Settings {
    std::optional<Layout> layout;
    std::string project_check;
    bool guarded = false;  // The project's check has to pass before anything starts.
    std::int64_t timeout_ms = 0;
    std::string setup;
    Row copy;
    bool open = false;   // It is a team, which may go on while the user works too.
    bool clean = false;  // Its base is HEAD, whatever the checkout holds.
    SQUADS_FIELDS(layout, project_check, guarded, timeout_ms, setup, copy, open, clean)
};

Arrangement arrange(const Host& host, const ArrangeRequest& request);

// The untracked files of the checkout that config says to copy.
std::set<std::string> files_to_copy(const Repository& repository, const Row& patterns);

}  // namespace squads::git
