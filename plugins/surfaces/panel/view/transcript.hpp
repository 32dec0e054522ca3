// A run's events, as far as the panel keeps them.
#pragma once

#include <deque>
#include <squads/orders.hpp>
#include <unordered_map>

namespace squads::panel {

struct Entry {
    std::int64_t at = 0;
    std::string task;
    std::string agent;  // The teammate that had the task then, or the sender of a message.
    std::string type;
    std::string text;
};

struct Activity {
    std::string owner;
    std::int64_t started_at = 0;  // Of its last attempt.
    std::string latest;
};

class Transcript {
public:
    void add(const RunEvent& event);

    // Oldest first. With no name, those of the whole run.
    std::vector<const Entry*> about(const std::string& name) const;
    const Activity& activity_of(const std::string& task) const;
    bool is_whole() const { return whole_; }

private:
    std::deque<Entry> entries_;
    std::unordered_map<std::string, Activity> activities_;
    size_t bytes_ = 0;
    bool whole_ = true;
};

}  // namespace squads::panel
