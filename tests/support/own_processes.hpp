// For work that looks at, or ends, whatever is running: it gets a process table of its own.
#pragma once

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>

namespace squads::testing {

// The exit status of `work`, in a child that does not outlive this process.
inline int in_child(const std::function<int()>& work) {
    std::fflush(nullptr);
    const pid_t child = ::fork();
    if (child == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        const int status = work();
        std::fflush(nullptr);
        ::_exit(status);
    }
    int status = 0;
    return child > 0 && ::waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : 1;
}

// Runs `work` as the first process of a new pid namespace, so all that it starts ends with it.
// Call isolate() first.
inline int with_own_processes(const std::function<int()>& work) {
    const auto refused = [] {
        std::perror("cannot create a process table for the tests");
        return 1;
    };
    const auto first_process = [&] {
        const bool mounted =
            ::mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0;
        return mounted ? work() : refused();
    };
    return in_child([&] {
        return ::unshare(CLONE_NEWPID | CLONE_NEWNS) == 0 ? in_child(first_process) : refused();
    });
}

}  // namespace squads::testing
