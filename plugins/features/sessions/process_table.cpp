#include "process_table.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <squads/support/format.hpp>

namespace squads::sessions {
namespace {

// Fields of /proc/PID/stat, as proc(5) numbers them.
enum StatField : size_t {
    State = 3,
    Parent = 4,
    Leader = 6,
    Flags = 9,
    FirstTime = 14,
    LastTime = 17,
    Start = 22,
    Pages = 24
};
constexpr std::int64_t forked_without_exec = 0x40;

int proc_folder() {
    static const Descriptor folder(::open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return folder.get();
}

// Three system calls, since this is done for every process.
std::string read_entry(pid_t pid, const char* name) {
    std::array<char, 8192> bytes;
    const Descriptor file(
        ::openat(proc_folder(), fmt::format("{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC));
    const ssize_t size = file ? ::read(file.get(), bytes.data(), bytes.size()) : 0;
    return {bytes.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::int64_t number_in(std::string_view text) {
    std::int64_t number = 0;
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

std::int64_t ticks_to_ms(std::int64_t ticks) {
    return ticks * 1000 / ::sysconf(_SC_CLK_TCK);
}

std::optional<fs::path> follow_link(const fs::path& link) {
    std::error_code failure;
    fs::path target = fs::read_symlink(link, failure);
    return failure ? std::nullopt : std::optional(std::move(target));
}

// The handle is taken first, so it is to the process that the check then finds.
Descriptor handle_to(const Process& process) {
    Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, process.pid, 0)));
    if (!handle && errno != ESRCH) {
        throw io_error("end", fmt::format("process {}", process.pid));
    }
    return process.is_running() ? std::move(handle) : Descriptor();
}

// Drops those that end in time.
void signal_and_wait(std::vector<Descriptor>& handles, int signal) {
    constexpr std::int64_t patience_ms = 3000;
    for (const Descriptor& handle : handles) {
        if (::syscall(SYS_pidfd_send_signal, handle.get(), signal, nullptr, 0) != 0 &&
            errno != ESRCH) {
            throw io_error("signal", "the process");
        }
    }
    const std::int64_t deadline = now_ms() + patience_ms;
    std::erase_if(handles, [&](const Descriptor& handle) {
        pollfd ended{handle.get(), POLLIN};
        const auto left = std::clamp<std::int64_t>(deadline - now_ms(), 0, patience_ms);
        return ::poll(&ended, 1, static_cast<int>(left)) > 0;
    });
}

}  // namespace

std::int64_t Process::started_at() const {
    timespec up{};
    ::clock_gettime(CLOCK_BOOTTIME, &up);
    return now_ms() - (up.tv_sec * 1000 + up.tv_nsec / 1'000'000) +
           ticks_to_ms(static_cast<std::int64_t>(start));
}

bool Process::is_running() const {
    const std::optional<Process> now = read_process(pid);
    return now && now->start == start;
}

std::vector<pid_t> all_pids() {
    std::vector<pid_t> pids;
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
    while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
        if (const auto pid = static_cast<pid_t>(number_in(entry->d_name))) {
            pids.push_back(pid);
        }
    }
    return pids;
}

std::string process_name(pid_t pid) {
    std::string name = read_entry(pid, "comm");
    if (name.ends_with('\n')) {
        name.pop_back();
    }
    return name;
}

std::optional<Process> read_process(pid_t pid) {
    const std::string text = read_entry(pid, "stat");
    // The name stands in parentheses, and may hold any character.
    const size_t open = text.find('(');
    const size_t close = text.rfind(") ");
    if (close == std::string::npos) {
        return std::nullopt;
    }
    const std::vector<std::string_view> fields =
        split(std::string_view(text).substr(close + 2), ' ');
    if (fields.size() <= Pages - State || fields[0] == "Z" || fields[0] == "X") {
        return std::nullopt;
    }
    const auto field = [&](size_t number) { return number_in(fields[number - State]); };
    std::int64_t ticks = 0;
    for (size_t number = FirstTime; number <= LastTime; ++number) {
        ticks += field(number);
    }
    return Process{
        .pid = pid,
        .parent = static_cast<pid_t>(field(Parent)),
        .leader = static_cast<pid_t>(field(Leader)),
        .start = static_cast<std::uint64_t>(field(Start)),
        .cpu_ms = ticks_to_ms(ticks),
        .memory_bytes = static_cast<std::uint64_t>(field(Pages) * ::sysconf(_SC_PAGESIZE)),
        .only_forked = (field(Flags) & forked_without_exec) != 0,
        .name = text.substr(open + 1, close - open - 1)};
}

bool is_users_own(pid_t pid) {
    struct stat status{};
    return ::fstatat(proc_folder(), std::to_string(pid).c_str(), &status, 0) == 0 &&
           status.st_uid == ::geteuid();
}

Row arguments_of(pid_t pid) {
    std::string line = read_entry(pid, "cmdline");
    // A program that renames itself leaves the rest of the room empty.
    line.erase(line.find_last_not_of('\0') + 1);
    const std::vector<std::string_view> words = split(line, '\0');
    return {words.begin(), words.end()};
}

std::optional<fs::path> folder_of(pid_t pid) {
    return follow_link(fmt::format("/proc/{}/cwd", pid));
}

Row open_files_of(pid_t pid) {
    const fs::path folder = fmt::format("/proc/{}/fd", pid);
    Row targets;
    for (const std::string& name : names_in(folder)) {
        targets.push_back(follow_link(folder / name).value_or(""));
    }
    return targets;
}

Row keeper_marks(const Process& process) {
    Row marks;
    for (auto above = read_process(process.parent); above; above = read_process(above->parent)) {
        const Row words = above->name == "keeper" ? arguments_of(above->pid) : Row();
        if (words.size() > 1 && words[0].ends_with("/squads/keeper")) {
            marks.push_back(words[1]);
        }
    }
    return marks;
}

const std::string& process_space() {
    static const std::string space = fmt::format(
        "{} {}", trim(read_file_if_present("/proc/sys/kernel/random/boot_id").value_or("")),
        follow_link("/proc/self/ns/pid").value_or("").string());
    return space;
}

bool end_processes(std::span<const Process> processes) {
    std::vector<Descriptor> handles;
    for (const Process& process : processes) {
        if (Descriptor handle = handle_to(process)) {
            handles.push_back(std::move(handle));
        }
    }
    signal_and_wait(handles, SIGTERM);
    const bool stubborn = !handles.empty();
    signal_and_wait(handles, SIGKILL);
    if (!handles.empty()) {
        throw failed("still_running", "the process was killed, but has not ended yet",
                     "It may be waiting for a disk. Look again with `squads workers`.");
    }
    return stubborn;
}

}  // namespace squads::sessions
