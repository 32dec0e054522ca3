// Makes the place in which a backend's launch runs: its files, its environment, what it may write.
#pragma once

#include <squads/turn.hpp>

#include "runner/claimed_run.hpp"
#include "runner/process.hpp"

namespace squads::runner {

// A path in the temporary folder that nothing has yet.
std::string new_scratch_path();

// Where a folder of the assistant's state really is: a sandbox has one of its own in its place.
std::string state_seen_from_outside(const AttemptSpec& spec, const std::string& folder);

// `label` is as in "coder.2".
Process::Command prepare_launch(const Places& places, const ClaimedRun& run, engine::TaskId task,
                                const Backend& backend, const std::string& label,
                                const AttemptSpec& spec, Launch launch,
                                std::vector<Transcript> transcripts);

// For a check, which runs what an agent wrote, and so may do no more than the agent could.
Process::Command prepare_command(const Places& places, const ClaimedRun& run,
                                 const Executor* executor, const CommandRequest& request,
                                 const std::string& label, bool full);

}  // namespace squads::runner
