// Finds the running assistants, by the rules in the detectors' manifests.
#pragma once

#include <squads/host.hpp>

#include "process_table.hpp"
#include "rules.hpp"

namespace squads::sessions {

struct Assistant {
    const Rules* rules = nullptr;
    Process process;               // The outermost: the one that the user started.
    std::vector<Process> members;  // That one, and those of the same program that it launched.
    std::optional<fs::path> folder;
};

class Detectors {
public:
    explicit Detectors(const Host& host);

    // The user's own, oldest first. They point into this object.
    std::vector<Assistant> running() const;

    // The one that has started this process, if any has.
    std::optional<Assistant> nearest_above() const;

private:
    std::vector<Assistant> among(const std::vector<pid_t>& pids) const;

    std::vector<Rules> rules_;
};

// The assistant's own id for its conversation, if it lets that be seen from outside.
std::optional<std::string> conversation_of(const Assistant& assistant, const fs::path& home);

}  // namespace squads::sessions
