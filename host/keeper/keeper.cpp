// Runs one program, and sees to it that none of its descendants outlives it or the runner.
//
// Signalling a process group is not enough, because assistants start each shell in a session of
// its own. As a subreaper the keeper inherits every orphan, so it has no descendants left exactly
// when it has no children left.
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <squads/support/keeper_protocol.hpp>
#include <squads/support/landlock.hpp>
#include <vector>

namespace squads::keeper {
namespace {

// The time between SIGTERM and SIGKILL. It is short where nobody waits for a tidy ending.
constexpr int asked_grace_ms = 2000;
constexpr int short_grace_ms = 100;

long monotonic_ms() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

pid_t parent_of(pid_t process) {
    char text[256];
    std::snprintf(text, sizeof text, "/proc/%d/stat", process);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    const ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';
    // "pid (name) S parent ...", where the name may itself hold brackets.
    const char* end = std::strrchr(text, ')');
    return end != nullptr && std::strlen(end) > 4
               ? static_cast<pid_t>(std::strtol(end + 4, nullptr, 10))
               : 0;
}

// Returns whether any of them could be signalled.
bool signal_descendants(int signal) {
    std::multimap<pid_t, pid_t> children;
    if (DIR* processes = opendir("/proc")) {
        while (const dirent* entry = readdir(processes)) {
            if (const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10))) {
                children.emplace(parent_of(process), process);
            }
        }
        closedir(processes);
    }
    bool reached = false;
    for (std::vector<pid_t> parents{getpid()}; !parents.empty();) {
        const auto [first, last] = children.equal_range(parents.back());
        parents.pop_back();
        for (auto child = first; child != last; ++child) {
            reached |= kill(child->second, signal) == 0 || errno == ESRCH;
            parents.push_back(child->second);
        }
        children.erase(first, last);
    }
    return reached;
}

// Only a folder that the runner has named. After an upgrade, a runner of another release may start
// this keeper, and mean something else by the argument.
void remove_scratch(const char* folder) {
    const char* name = std::strrchr(folder, '/');
    struct stat status{};
    if (folder[0] != '/' ||
        std::strncmp(name + 1, scratch_prefix, std::strlen(scratch_prefix)) != 0 ||
        lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return;
    }
    const auto remove = [](const char* path, const struct stat*, int, FTW*) {
        std::remove(path);
        return 0;
    };
    nftw(folder, remove, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

class Keeper {
public:
    Keeper() {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        fcntl(control_descriptor, F_SETFD, FD_CLOEXEC);
        sigset_t watched;
        sigemptyset(&watched);
        for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
            sigaddset(&watched, signal);
        }
        sigprocmask(SIG_SETMASK, &watched, nullptr);
        signals_ = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    }

    Report keep(const char* mark, const char* directory, std::span<char*> writable, char** argv) {
        start(mark, directory, writable, argv);
        while (reap() && program_ != 0 && !asked_ && !abandoned_) {
            wait(-1);
        }
        const char* patience = std::getenv(patience_variable);
        const long end =
            monotonic_ms() + (patience != nullptr ? std::strtol(patience, nullptr, 10) : 0);
        while (reap() && program_ != 0 && !asked_ && monotonic_ms() < end) {
            wait(10);
        }
        const bool children_left = reap();
        const bool cut_short = signalled_ && program_ != 0;
        if (children_left) {
            end_descendants();
        }
        // Nobody else knows that it was told to end, and it may have answered with 0.
        if (cut_short && report_.exit_status == 0) {
            report_.exit_status = 128 + SIGTERM;
        }
        return report_;
    }

private:
    void start(const char* mark, const char* directory, std::span<char*> writable, char** argv) {
        int failure[2];
        program_ = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
        if (program_ < 0) {
            report_.start_error = errno;
            return;
        }
        if (program_ == 0) {
            sigset_t none;
            sigemptyset(&none);
            sigprocmask(SIG_SETMASK, &none, nullptr);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            // In a group of its own, its `kill -9 0` does not reach the keeper.
            setpgid(0, 0);
            setenv(mark_variable, mark, 1);
            setenv("PWD", directory, 1);
            if (chdir(directory) == 0 && (writable.empty() || confine_writes(writable))) {
                execvp(argv[0], argv);
            }
            const int error = errno;
            _exit(write(failure[1], &error, sizeof error) < 0 ? 126 : 127);
        }
        for (const int descriptor : {failure[1], STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
            close(descriptor);
        }
        if (read(failure[0], &report_.start_error, sizeof report_.start_error) <= 0) {
            report_.start_error = 0;
        }
    }

    // Returns whether any child is left.
    bool reap() {
        int status = 0;
        pid_t child = 0;
        while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
            if (child == program_) {
                report_.exit_status =
                    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
                program_ = 0;
            }
        }
        return child == 0;
    }

    void wait(int timeout_ms) {
        pollfd watched[] = {{signals_, POLLIN, 0},
                            {abandoned_ ? -1 : control_descriptor, POLLIN, 0}};
        poll(watched, 2, timeout_ms);
        for (signalfd_siginfo signal{}; read(signals_, &signal, sizeof signal) > 0;) {
            signalled_ |= signal.ssi_signo != SIGCHLD;
            asked_ |= signalled_;
        }
        if (char byte = 0; watched[1].revents != 0) {
            (read(control_descriptor, &byte, 1) > 0 ? asked_ : abandoned_) = true;
        }
    }

    void end_descendants() {
        const long began = monotonic_ms();
        signal_descendants(SIGTERM);
        while (reap()) {
            const int grace = asked_ && !abandoned_ ? asked_grace_ms : short_grace_ms;
            const long left = began + grace - monotonic_ms();
            if (left <= 0) {
                break;
            }
            wait(static_cast<int>(left));
        }
        // A process that runs as another user, through sudo, cannot be ended; do not hang on it.
        for (int misses = 0; reap() && misses < 20; wait(10)) {
            misses = signal_descendants(SIGKILL) ? 0 : misses + 1;
        }
    }

    int signals_ = -1;
    pid_t program_ = 0;
    bool asked_ = false;      // To end the program.
    bool signalled_ = false;  // Asked by someone other than the runner.
    bool abandoned_ = false;  // The runner is gone.
    Report report_;
};

}  // namespace
}  // namespace squads::keeper

int main(int argc, char** argv) {
    using namespace squads::keeper;
    char** const end = argv + argc;
    char** const divider =
        std::find_if(argv, end, [](const char* word) { return std::strcmp(word, "--") == 0; });
    if (end - divider > 1 && std::strcmp(argv[1], confine_flag) == 0) {
        const bool confined = confine_writes({argv + 2, divider});
        if (confined) {
            execvp(divider[1], divider + 1);
        }
        std::perror(confined ? divider[1] : "Landlock");
        return confined ? 127 : 126;
    }
    if (divider < argv + 4 || end - divider < 2) {
        std::fputs("This program is part of squads, which starts it when it needs it.\n", stderr);
        return 2;
    }
    const Report report = Keeper().keep(argv[1], argv[2], {argv + 4, divider}, divider + 1);
    remove_scratch(argv[3]);
    send(control_descriptor, &report, sizeof report, MSG_NOSIGNAL);
}
