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
    fs::path record;  // If set, the program runs only once this holds its Process.
};

// In a session of its own, with none of our descriptors.
pid_t spawn(const Spawn& command);

// A pid is used again, but never with the same start in the same boot.
struct Process {
    pid_t pid = 0;
    std::string start;
    SQUADS_FIELDS(pid, start)

    // One that is missing or damaged names no process.
    static Process recorded_in(const fs::path& record);

    bool is_running() const;

    // Gives init a few seconds to collect it, if it has ended. Until then its pid looks taken, and
    // PostgreSQL honours the lock file that a killed server has left.
    void await_collection() const;

    // Waits for its end, and kills it if the signal has not brought that in half a minute.
    void stop(int signal) const;
};

}  // namespace squads::stack
