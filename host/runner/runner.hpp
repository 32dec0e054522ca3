// The event loop of one run: it feeds the engine what happens, and does what the engine says.
#pragma once

#include "runner/claimed_run.hpp"
#include "runner/recorder.hpp"

namespace squads::runner {

// Runs it to its end, then gives up the claim. SIGINT and SIGTERM cancel it.
//
// If the journal or the run's folder cannot be written, it ends every process and throws. That
// leaves what `kill -9` would, so the one way of recovering serves both.
//
// Returns why the run's `on_success` failed, if it did.
std::optional<std::string> drive(Loop& loop, const loader::Session& session,
                                 journal::Journal& journal, ClaimedRun& run,
                                 const Observer& observer);

// How each task stands, in the engine's terms.
std::vector<engine::TaskState> saved_states(const journal::Snapshot& snapshot);

}  // namespace squads::runner
