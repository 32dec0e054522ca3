// Who runs a run, and how to reach them.
//
// A runner holds one byte of a lock file, which the kernel frees however the runner ends, so no
// run is "running" for ever. It also listens on a socket: connecting wakes it to read its inbox,
// and whoever stays connected gets a byte after each commit, and the end of file when it is gone.
#pragma once

#include <squads/support/files.hpp>

namespace squads::journal {

using RunNumber = std::int64_t;

struct Claim {
    Descriptor lock;
    Descriptor listener;  // Does not block.
};

class Claims {
public:
    explicit Claims(fs::path folder) : folder_(std::move(folder)) {}

    // Nothing if another runner has it.
    std::optional<Claim> take(RunNumber run) const;
    void release(RunNumber run, Claim claim) const;

    bool is_taken(RunNumber run) const;

    // Not open if nobody is listening. One who `attends` is a person, who can answer questions.
    Descriptor connect(RunNumber run, bool attends = false) const;

private:
    fs::path folder_;
};

}  // namespace squads::journal
