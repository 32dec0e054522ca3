// Tasks that work in the user's own folder.
//
// Its states are kept as one line of commits. What changes while an editing task is running is the
// run's; what changes at any other time is the user's, and `undo` leaves it alone.
#pragma once

#include "run.hpp"
#include "working_tree.hpp"

namespace squads::git {

// The subject of a commit in that line whose changes are not the run's.
inline constexpr const char* not_the_runs = "The checkout, as the run found it";

// Whether any run has a task that is editing the checkout now.
bool is_being_edited(const Layout& layout);

class InPlace {
public:
    explicit InPlace(Run& run) : run_(run) {}

    Entered enter(const Host& host, const Turn& turn);
    void snapshot(const Host& host, const Turn& turn);
    Judgement finish(const Host& host, const Turn& turn);

private:
    // Returns the state that it has recorded, or an empty one if it could not.
    Commit record(const Host& host, const Turn& turn);
    void add_state(const Repository& repository, const std::string& message);
    void find_private_paths(const Repository& repository, WorkingTree& files);
    void announce(const Host& host);
    void leave(const Host& host, const Turn& turn);

    Run& run_;
    std::mutex mutex_;
    std::set<std::string> editing_;
    std::map<std::string, std::string> first_trees_;  // By task.
    std::optional<Commit> state_;
    std::set<std::string> private_paths_;
    Descriptor presence_;
    bool is_kept_ = false;  // Whether the ref is there.
    bool has_warned_ = false;
};

}  // namespace squads::git
