// All that a backend is given to begin an attempt.
#pragma once

#include <squads/turn.hpp>

#include "journal/journal.hpp"
#include "runner/claimed_run.hpp"

namespace squads::runner {

struct Briefing {
    AttemptSpec spec;
    std::string prompt;
    Json handoffs;                   // Their sizes, by ancestor.
    std::optional<Failure> missing;  // A file that it needs is gone.
};

struct Circumstances {
    Entered place;
    std::string conversation;  // To continue.
    std::string earlier_work;  // For an attempt that starts afresh after another was cut short.
    Row messages;              // Each in its frame.
    bool goes_on = false;      // The conversation has had this task's prompt.
    std::string notes;
};

// `last` is the task's attempt before this one, if it has had one. It must be in the journal.
// `latest` is its teammate's, or else the same.
Circumstances circumstances_of(journal::Journal& journal, const ClaimedRun& run,
                               const engine::effect::Start& start,
                               const journal::AttemptRecord* last,
                               const journal::AttemptRecord* latest, Entered place);

Briefing brief(const Places& places, const ClaimedRun& run, const engine::effect::Start& start,
               const Circumstances& circumstances);

}  // namespace squads::runner
