// The worktrees of one repository. They are used again, because making one writes every file.
//
// Whoever uses one holds a lock on it. Its lease says whose files it has, so that they can be put
// on that task's ref before anything else is done with it, however its last user ended.
#pragma once

#include <squads/turn.hpp>

#include "working_tree.hpp"

namespace squads::git {

enum class SlotState {
    Free,      // Its files are those of the lease's tree.
    Building,  // We are changing its files, and they are worth nothing: the work is on its ref.
    Editing,   // An agent is changing them, or was when its runner died.
    Left       // Its task stopped without being accepted.
};
SQUADS_ENUM(SlotState, "free", "building", "editing", "left")

struct Lease {
    SlotState state = SlotState::Building;
    std::string run;
    std::string task;
    std::string onto;  // The commit that its files started from.
    std::string tree;  // What they last were.
    fs::path folder;
    std::string link;  // The content of its .git file.
    std::set<std::string> private_paths;
    Row unsaved;
    std::string teammate;
    SQUADS_FIELDS(state, run, task, onto, tree, folder, link, private_paths, unsaved, teammate)
};

class Slot {
public:
    // Nothing if it is in use.
    static std::optional<Slot> lock(const fs::path& home);

    Slot(Slot&&) = default;
    Slot& operator=(Slot&&) = default;
    ~Slot();

    Lease lease;
    fs::file_time_type entered;  // When it was last given to an agent.

    const fs::path& home() const { return home_; }
    void mark(SlotState state);
    WorkingTree files(const Repository& repository) const;

    // False once somebody has deleted it, or git's record of it.
    bool is_whole() const;

    // Puts on a ref whatever has changed. Returns whether anything had.
    bool save(const Repository& repository);

    // Gives it the files of `tree`, with `onto` as its HEAD.
    void check_out(const Repository& repository, const std::string& onto, const std::string& tree);

    void make(const Repository& repository, const std::string& commit);
    void remove(const Repository& repository);

private:
    Slot(fs::path home, Descriptor lock);
    fs::path record() const;

    fs::path home_;
    Descriptor lock_;
};

class Pool {
public:
    explicit Pool(const Repository& repository);

    // The one that the task had before if that can be, since its conversation knows the path.
    // Whatever was in it has been saved. `commit` is for one that has to be made.
    // A teammate keeps its own between tasks, and passes that as `held`.
    Slot take(const std::string& run, const WorkTask& task, const std::string& commit,
              std::optional<Slot> held) const;

    // Calls `visit` for each that is not in use, and returns how many are.
    size_t for_each(const std::function<void(Slot&)>& visit) const;

private:
    const Repository& repository_;
    fs::path folder_;
};

}  // namespace squads::git
