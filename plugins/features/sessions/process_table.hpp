// What /proc says. Any process may end at any moment, so nothing here fails: it gives nothing.
#pragma once

#include <sys/types.h>

#include <span>
#include <squads/operation.hpp>
#include <squads/support/files.hpp>

namespace squads::sessions {

struct Process {
    pid_t pid = 0;
    pid_t parent = 0;
    pid_t leader = 0;         // Of its session in the kernel's sense.
    std::uint64_t start = 0;  // In ticks since boot. With the pid, it names one process for good.
    std::int64_t cpu_ms = 0;  // With that of the children it has waited for.
    std::uint64_t memory_bytes = 0;
    bool only_forked = false;  // It still shows its parent's name and arguments.
    std::string name;

    std::int64_t started_at() const;
    bool is_running() const;
};

std::vector<pid_t> all_pids();

// The kernel's name for it, of at most 15 bytes. No other fact is as cheap to read.
std::string process_name(pid_t pid);

std::optional<Process> read_process(pid_t pid);
bool is_users_own(pid_t pid);

// The first few thousand bytes of them. They may hold prompts and keys: never show or store them.
Row arguments_of(pid_t pid);

std::optional<fs::path> folder_of(pid_t pid);

// What its descriptors lead to: paths, or such as "socket:[INODE]".
Row open_files_of(pid_t pid);

// The "RUN/TASK.N/" of each keeper above it, the nearest first.
Row keeper_marks(const Process& process);

// Tells this boot and pid namespace from any other, in which the same numbers mean other processes.
const std::string& process_space();

// Asks them to end, and kills those that have not after a few seconds. A process that has merely
// taken over one of the pids is left alone. Returns whether any had to be killed.
bool end_processes(std::span<const Process> processes);

}  // namespace squads::sessions
