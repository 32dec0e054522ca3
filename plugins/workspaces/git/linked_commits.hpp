// Commits on behalf of agents in the user's own linked worktree, whose repository they cannot
// write.
#pragma once

#include "run.hpp"

namespace squads::git {

// What an agent that is about to start has to know about committing. It may be empty.
std::string briefing_on_commits(const Run& run, const Turn& turn);

// Makes the commit that a finished task asked for, and says what became of it.
void commit_on_request(const Repository& repository, const Run& run, const Turn& turn);

}  // namespace squads::git
