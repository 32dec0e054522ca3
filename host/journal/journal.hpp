// The record of every run on this machine, outside the tree that agents edit. Many processes use
// it at once; only the one that holds a run's claim changes that run.
#pragma once

#include <squads/support/database.hpp>

#include "journal/records.hpp"

namespace squads::journal {

class Journal {
public:
    // Creates it on first use.
    explicit Journal(const fs::path& state_folder);

    static bool exists(const fs::path& state_folder);

    const Claims& claims() const { return claims_; }

    // Adds a run, and sets its number. It is claimed before anyone else can see it.
    Claim create(Snapshot& snapshot, std::string_view plan);

    void commit(const Snapshot& snapshot, const Changes& changes);

    // A run that has lost its runner is returned as interrupted.
    std::optional<RunRecord> find(const std::string& id);

    // Newest first.
    std::vector<RunRecord> list(const fs::path& project, const RunFilter& filter);

    Snapshot snapshot(RunNumber run);
    // Quick on any board: only its teammates and the task of that name, and no attempts.
    Snapshot roster(RunNumber run, const std::string& task);
    Plan plan(RunNumber run);
    Spend spend(RunNumber run);
    std::vector<EventRecord> events(RunNumber run, std::int64_t after, size_t limit);

    // What a task's agent has said and done last, in order.
    std::vector<EventRecord> last_events(RunNumber run, const std::string& task, size_t limit);

    // By an account of the project, and those below it; by all runs anywhere if it is empty.
    Micros spent(const fs::path& project, const std::string& account, std::int64_t since);
    std::vector<UsageEntry> usage(const UsageFilter& filter);
    std::vector<LimitMet> limits();
    // Newest first.
    std::vector<Execution> executions(const fs::path& project, const ExecutionFilter& filter);

    // Refuses a message that is empty, too long, or for nobody who could read it.
    void check_post(RunNumber run, const PostRequest& request);
    // Adds to the run's inbox. post() also wakes its runner, and then waits for the disk.
    engine::MessageId add_message(RunNumber run, const Message& message);
    engine::MessageId post(RunNumber run, const Message& message);
    void take_back(engine::MessageId id);
    Message message(engine::MessageId id);
    std::vector<Message> queued_messages(RunNumber run, engine::MessageId after = 0);
    std::vector<Message> messages(RunNumber run, const MessageFilter& filter);

private:
    void create_schema(const fs::path& state_folder);
    std::int64_t format();
    void sync() const;
    RunRecord read_run(RunNumber number);
    RunRecord read_checked_run(RunNumber number);
    void write_task(const Snapshot& snapshot, size_t position);
    void write_spending(const Snapshot& snapshot, const Changes& changes);
    void write_attempt(RunNumber run, const AttemptRecord& attempt);

    fs::path file_;
    Database database_;
    Claims claims_;
};

}  // namespace squads::journal
