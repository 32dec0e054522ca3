// Tasks in worktrees, and the queue through which their work reaches the run's branch.
#pragma once

#include "pool.hpp"
#include "run.hpp"

namespace squads::git {

class Isolated {
public:
    explicit Isolated(Run& run) : run_(run) {}

    Entered enter(const Repository& repository, const Turn& turn);
    void snapshot(const Repository& repository, const Turn& turn);
    Judgement finish(const Repository& repository, const Turn& turn);

private:
    void load(const Repository& repository);
    Commit checkout_now(const Repository& repository) const;
    void catch_up(const Repository& repository);

    fs::path tip_note() const { return run_.opened.keep / "tip"; }
    Entered make_ready(const Repository& repository, const Turn& turn);
    void leave(const Turn& turn);
    void fix_base(const Repository& repository);
    Commit tip();
    std::optional<Commit> on_branch(const std::string& id);
    std::string merged_since(const Repository& repository, const std::string& commit);

    std::optional<Commit> unfinished_work(const Repository& repository, const Turn& turn);
    std::string note_conflicts(const Repository& repository, const Turn& turn, const Commit& work,
                               const Commit& onto, const Merge& merge);
    void furnish(const Repository& repository, Slot& slot);
    void set_up(const Repository& repository, Slot& slot) const;
    Subject subject(const Slot& slot, std::string tree, std::string label,
                    std::function<void()> before) const;

    Judgement judge(const Repository& repository, const Turn& turn, Slot& slot);
    std::optional<Failure> flaw_in(const Repository& repository, const Turn& turn,
                                   const Lease& lease);
    bool has_lost(const Repository& repository, const Turn& turn);
    Judgement pass_queue(const Repository& repository, const Turn& turn, Slot& slot);
    std::optional<Failed> check(const Repository& repository, const Row& commands, Slot& slot,
                                Commit& files, const std::string& label, const Row& own = {});

    Run& run_;
    std::mutex queue_;  // Held from merging until the branch has moved.

    std::mutex mutex_;             // For the rest.
    std::vector<Commit> history_;  // The base, then the branch.
    bool has_base_ref_ = false;
    std::set<std::string> at_work_;  // Tasks, from entering until they are judged.
    fs::file_time_type head_moved_;  // When the user's had last, as we caught up with it.
    bool has_warned_ = false;
    std::set<std::string> copies_;
    std::map<std::string, Row> dropped_;  // By task: its files that a conflict left no trace of.
    std::map<std::string, Slot> slots_;   // By task.
    std::map<std::string, std::optional<Slot>> seats_;  // By teammate, between its tasks.
};

}  // namespace squads::git
