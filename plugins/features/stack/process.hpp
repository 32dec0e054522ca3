// A server's process, which outlives the command that starts it.
#pragma once

#include <squads/support/files.hpp>

namespace squads::stack {

inline constexpr const char* passed_folder = "/proc/self/fd/3";

struct Spawn {
    Row argv;
    Row environment;
    fs::path folder;  // Also open as `passed_folder`, for a user who may not walk to it.
    fs::path input;
    fs::path log;
};

// In a session of its own, with none of our descriptors.
pid_t spawn(const Spawn& command);

// A pid is used again, but never with the same start in the same boot.
struct Process {
    pid_t pid = 0;
    std::string start;
    SQUADS_FIELDS(pid, start)

    static Process of(pid_t pid);
    bool is_running() const;

    // Waits for its end, and kills it if the signal has not brought that in half a minute.
    void stop(int signal) const;
};

}  // namespace squads::stack
