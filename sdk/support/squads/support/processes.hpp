// What /proc says of other processes.
#pragma once

#include <unistd.h>

#include <string>
#include <vector>

namespace squads {

// The process, its parent, and so on up.
std::vector<pid_t> lineage_of(pid_t process);

// "RUN/TASK.N/" if an agent has started this process, even with a clean environment; else empty.
std::string enclosing_attempt(pid_t process = ::getppid());

// Collects a child whenever it ends, so that a long-lived parent gathers no zombies.
void reap_later(pid_t child);

// The processor time that a process and its descendants have used.
long tree_cpu_ms(pid_t root);

}  // namespace squads
