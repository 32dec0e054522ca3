// Keeps a run's rows in memory, and writes those that changed together with their events.
//
// Changes pile up between commits, so the journal's write lock, which all runs share, is held only
// for the moment of writing.
#pragma once

#include <span>

#include "journal/journal.hpp"
#include "runner/loop.hpp"
#include "runner/meter.hpp"
#include "runner/run_folder.hpp"

namespace squads::runner {

// Sees the events of each commit, after it is made.
using Observer = std::function<void(std::span<const journal::EventRecord>)>;

class Recorder {
public:
    Recorder(journal::Journal& journal, journal::Snapshot& snapshot, const Plan& plan,
             Observer observer);

    // The task's latest attempt, or null.
    const journal::AttemptRecord* last_attempt(engine::TaskId task) const;

    const journal::AttemptRecord* last_attempt_by(const std::string& teammate) const;

    // These mark the row as changed.
    journal::TaskRecord& change_task(engine::TaskId task);
    journal::AttemptRecord& change_attempt(engine::TaskId task);
    journal::TaskRecord& amend(engine::TaskId task);  // Its part of the plan too.
    void set_spend(engine::TaskId task, const Meter& meter);
    void add_attempt(journal::AttemptRecord attempt);

    // Tests that an earlier round changed stay on it.
    void add_receipt(engine::TaskId task, Receipt receipt);

    void note_limit(const std::string& backend, const Failure& failure);
    void add_event(std::string task, std::string_view type, Json data);
    void settle_message(engine::MessageId message, MessageStatus status, std::string reason = {});

    // Makes the next commit reach the disk.
    void need_durability() { changes_.durable = true; }

    // Whether no task should start until the next commit.
    bool is_commit_due() const;

    void commit();

    // Records how the run ended, and writes summary.json.
    void close(RunStatus status);

private:
    void export_events(const std::vector<journal::EventRecord>& events);

    journal::Journal& journal_;
    journal::Snapshot& snapshot_;
    const Plan& plan_;
    Observer observer_;
    journal::Changes changes_;
    std::vector<std::optional<size_t>> last_attempts_;
    std::map<std::string, size_t> last_attempts_by_;
    std::int64_t clock_origin_;
    LazyFile exported_events_;
};

}  // namespace squads::runner
