// All writing to the ledger. What it is given counts from the next commit, together with the totals
// that follow from it, so a process may be killed at any point.
#pragma once

#include <squads/spending.hpp>
#include <squads/telemetry.hpp>

#include "totals.hpp"
#include "walk.hpp"

namespace squads::ledger {

// What one thread has read since it last had its turn at the database.
struct Batch {
    struct Source {
        const Reader* reader = nullptr;
        std::string session;
        std::string folder;
        std::string model;
    };

    struct Call {
        size_t source = 0;
        std::int64_t key = 0;
        std::int64_t at = 0;
        Micros cost = 0;
        Tokens tokens;
    };

    struct Limit {
        std::int64_t at = 0;
        std::int64_t resets_at = 0;
        std::int64_t used_percent = 0;
    };

    struct Finished {
        const TranscriptFile* file = nullptr;
        std::string bookmark;
        std::int64_t unreadable = 0;
        std::int64_t first_unreadable = 0;
    };

    std::vector<Source> sources;
    std::vector<Call> calls;
    std::map<std::pair<std::string, std::string>, Limit> limits;  // By backend and window.
    std::vector<Finished> files;
};

class Intake {
public:
    Intake(const Host& host, Store& store);

    void add(const Batch& batch);
    void add(const UsageEntry& entry, std::int64_t key);
    void add(const ReportedCall& call);
    void forget(const std::string& path);
    void reprice();

    // Gives the folders that were found to be gone to the projects whose git still lists them.
    void adopt_lost_worktrees();

    // It then begins the next transaction.
    void commit();

private:
    Name project_of(const std::string& folder);
    void move_calls(Name from, Name to);
    void rebuild_unchanged_since(std::int64_t batch);

    const Host& host_;
    Store& store_;
    Totals totals_;
    std::optional<Transaction> transaction_;
    std::unordered_map<std::string, Name> projects_;
    Row lost_;                              // Folders that are gone, and lie in no project.
    std::map<Name, std::int64_t> changed_;  // Sessions, each with the last batch that changed it.
    std::set<Name> sharing_;                // Sessions that have copies of those sessions' calls.
    std::int64_t batches_ = 0;
};

}  // namespace squads::ledger
