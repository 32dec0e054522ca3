#include "process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace squads::stack {
namespace {

std::vector<char*> pointers_to(const Row& words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) {
        pointers.push_back(const_cast<char*>(word.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

struct Sighting {
    std::string start;  // Empty if there is no such process.
    bool has_ended = false;
};

Sighting look_at(pid_t pid) {
    constexpr size_t state = 1;
    constexpr size_t start_time = 20;
    std::string status;
    try {
        status = read_file(fmt::format("/proc/{}/stat", pid));
    } catch (const Error&) {
        return {};
    }
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() <= start_time) {
        return {};
    }
    return {fmt::format("{}/{}", trim(read_file("/proc/sys/kernel/random/boot_id")),
                        fields[start_time]),
            fields[state] == "Z"};
}

}  // namespace

pid_t spawn(const Spawn& command) {
    // A shell becomes the program when a line comes down this pipe. If we are killed before the
    // record is written it ends instead, and leaves no server that `down` would not know.
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw io_error("start", command.argv.at(0));
    }
    const Descriptor gate(ends[0]);
    const Descriptor opener(ends[1]);
    Row argv{"/bin/sh", "-c", R"(read -r _ <&4 && exec "$@" 4<&-)", "squads"};
    argv.insert(argv.end(), command.argv.begin(), command.argv.end());

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, gate.get(), 4);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, command.input.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, command.log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, 3, command.folder.c_str(), O_PATH, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, 5);
    posix_spawn_file_actions_addchdir_np(&files, "/");

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    pid_t pid = 0;
    const int error =
        ::posix_spawn(&pid, argv[0].c_str(), &files, &attributes, pointers_to(argv).data(),
                      pointers_to(command.environment).data());
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw io_error("start", command.argv[0], error);
    }
    if (!command.record.empty()) {
        replace_file(command.record, to_text(Process{pid, look_at(pid).start}));
    }
    write_all(opener, "\n", command.argv[0]);
    return pid;
}

Process Process::recorded_in(const fs::path& record) {
    const std::string text = read_file_if_present(record).value_or("{}");
    try {
        return from_text<Process>(text);
    } catch (const std::exception&) {
        return {};
    }
}

bool Process::is_running() const {
    const Sighting seen = look_at(pid);
    return !start.empty() && seen.start == start && !seen.has_ended;
}

void Process::await_collection() const {
    for (int tries = 250; tries > 0 && !start.empty() && look_at(pid).start == start; --tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

void Process::stop(int signal) const {
    // The handle comes first: it stays with the process that is then found to be ours.
    const Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
    if (!is_running()) {
        return;
    }
    const auto send = [&](int number) {
        if (::syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0) != 0 &&
            errno != ESRCH) {
            throw io_error("stop", fmt::format("process {}", pid));
        }
    };
    for (const int number : {signal, SIGKILL}) {
        send(number);
        send(SIGCONT);
        pollfd ended{handle.get(), POLLIN, 0};
        if (TEMP_FAILURE_RETRY(::poll(&ended, 1, 30'000)) > 0) {
            return;
        }
    }
    throw failed("stuck", fmt::format("process {} does not end", pid));
}

}  // namespace squads::stack
