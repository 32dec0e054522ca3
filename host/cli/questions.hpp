// Puts a run's questions to the person who is watching it, and posts what they type.
#pragma once

#include "cli/live_table.hpp"
#include "journal/journal.hpp"

namespace squads::cli {

class Questions {
public:
    // `snapshot` must outlive it.
    Questions(runner::Loop& loop, LiveTable& table, journal::Journal& journal,
              const journal::Snapshot& snapshot);

    // Whether there is a keyboard to answer at.
    bool can_be_answered() const { return static_cast<bool>(keyboard_); }

    // Call it whenever the snapshot has changed.
    void update();

private:
    void read_answer();

    runner::Loop& loop_;
    LiveTable& table_;
    journal::Journal& journal_;
    const journal::Snapshot& snapshot_;
    Descriptor keyboard_;
    runner::Loop::Watch typing_;
    Order asked_;
};

}  // namespace squads::cli
