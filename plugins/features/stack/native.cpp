#include "native.hpp"

#include <fcntl.h>
#include <glob.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <squads/support/processes.hpp>
#include <squads/support/random.hpp>

namespace squads::stack {
namespace {

constexpr size_t log_bytes = size_t{8} << 20;
constexpr uid_t nobody = 65534;

// Else another server would answer for ours.
void require_free(const std::string& name, const std::string& port) {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int yes = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    const sockaddr_in address{AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK)}};
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        throw failed("port_taken",
                     fmt::format("cannot use port {}: {}", port, std::strerror(errno)),
                     fmt::format("Choose another with `{}=NUMBER squads stack init`.", name));
    }
}

// Where its programs are. That is noted, since a database opens only with the version that made it.
fs::path programs_of(const service::Native& native, const fs::path& note) {
    const std::string first = (native.setup.empty() ? native.server : native.setup[0]).argv.at(0);
    if (first.starts_with("${")) {
        return {};
    }
    if (const auto noted = read_file_if_present(note); noted && is_file(fs::path(*noted) / first)) {
        return *noted;
    }
    if (const auto program = find_program(first)) {
        return fs::absolute(*program).parent_path();
    }
    std::string newest;
    for (const std::string& folder : native.folders) {
        glob_t found{};
        ::glob((fs::path(folder) / first).c_str(), 0, nullptr, &found);
        for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
            newest = ::strverscmp(path, newest.c_str()) > 0 ? path : newest;
        }
        ::globfree(&found);
    }
    if (newest.empty()) {
        throw failed("not_installed", fmt::format("there is no program {}", first),
                     fmt::format("Install the package {}, or use Docker.", native.package));
    }
    return fs::path(newest).parent_path();
}

Row environment_for(const service::Native& native, const Variables& values) {
    Row entries;
    for (const auto& [name, pattern] : native.environment) {
        entries.push_back(name + "=" + expand(pattern, values));
    }
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name(split(*entry, '=')[0]);
        if (!native.environment.contains(name) &&
            (native.inherits || name == "PATH" || name == "HOME" || name == "TZ")) {
            entries.emplace_back(*entry);
        }
    }
    return entries;
}

// Runs a service's commands, as its own user if we are root.
class Launcher {
public:
    Launcher(const service::Native& native, fs::path folder, Variables values)
        : native_(native),
          folder_(std::move(folder)),
          programs_(programs_of(native, folder_ / "programs")),
          values_(std::move(values)) {
        make_folders(folder_);
        values_["SQUADS"] = fs::read_symlink("/proc/self/exe");
        values_["FOLDER"] = folder_;
        if (::geteuid() == 0 && !native.account.empty()) {
            leave_root();
        }
        for (const auto& [name, pattern] : native.files) {
            write_file(folder_ / name, expand(pattern, values_), 0600);
            hand_over(folder_ / name);
        }
    }

    // The data appears whole or not at all.
    void set_up() {
        for (const std::string& name : names_in(folder_)) {
            if (std::error_code ignored; name.starts_with("unfinished-")) {
                fs::remove_all(folder_ / name, ignored);
            }
        }
        const std::string draft = "unfinished-" + random_token().substr(0, 8);
        make_folders(folder_ / draft);
        fs::permissions(folder_ / draft, fs::perms::owner_all);
        hand_over(folder_ / draft);
        for (const service::Command& command : native_.setup) {
            int status = 0;
            const pid_t pid = start(command, draft);
            if (TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0)) != pid || status != 0) {
                throw failed("setup", fmt::format("{} failed", command.argv[0]));
            }
        }
        if (!native_.setup.empty()) {
            write_file(folder_ / "programs", programs_.native());
            // One call in place of a thousand, one for each file of a new database.
            if (::syncfs(open_file(folder_, O_RDONLY).get()) != 0) {
                throw io_error("write", folder_);
            }
        }
        fs::rename(folder_ / draft, folder_ / "data");
    }

    pid_t start(const service::Command& command, const std::string& data,
                const fs::path& record = {}) {
        values_["DATA"] = values_["FOLDER"] + "/" + data;
        Row argv = prefix_;
        for (const std::string& word : command.argv) {
            const std::string text = expand(word, values_);
            argv.push_back(argv.size() == prefix_.size() ? (programs_ / text).string() : text);
        }
        return spawn({argv, environment_for(native_, values_), folder_,
                      command.input.empty() ? "/dev/null" : folder_ / command.input,
                      folder_ / "log", record});
    }

private:
    void leave_root() {
        const passwd* account = ::getpwnam(native_.account.c_str());
        user_ = account == nullptr ? nobody : account->pw_uid;
        group_ = account == nullptr ? nobody : account->pw_gid;
        write_file(folder_ / "owner", "");
        const bool may_become = ::lchown((folder_ / "owner").c_str(), user_, group_) == 0;
        const bool is_unmapped = !may_become && errno == EINVAL;
        fs::remove(folder_ / "owner");
        if (is_unmapped) {
            // We are root only in a user namespace that has no other user. One more renames us.
            prefix_ = {"unshare", fmt::format("--map-user={}", user_),
                       fmt::format("--map-group={}", group_), "--"};
            user_ = group_ = 0;
            return;
        }
        fs::permissions(folder_,
                        fs::perms::owner_all | fs::perms::group_exec | fs::perms::others_exec);
        values_["FOLDER"] = passed_folder;
        prefix_ = {"setpriv",        fmt::format("--reuid={}", user_),
                   "--clear-groups", fmt::format("--regid={}", group_),
                   "--no-new-privs", "--"};
    }

    void hand_over(const fs::path& path) const {
        if (user_ != 0 && ::lchown(path.c_str(), user_, group_) != 0) {
            throw io_error("change the owner of", path);
        }
    }

    const service::Native& native_;
    fs::path folder_;
    fs::path programs_;
    Variables values_;
    Row prefix_;
    uid_t user_ = 0;  // 0 leaves the files ours.
    gid_t group_ = 0;
};

}  // namespace

std::optional<Process> NativeServer::process() const {
    const Process process = Process::recorded_in(record());
    return process.is_running() ? std::optional(process) : std::nullopt;
}

void NativeServer::start() const {
    const service::Native& native = service_.native.value();
    const Variables values = stack_.own_values(service_);
    Process::recorded_in(record()).await_collection();
    for (const auto& [name, usual] : service_.ports) {
        require_free(name, values.at(name));
    }
    Launcher launcher(native, folder_, values);
    if (is_file(folder_ / "log") && fs::file_size(folder_ / "log") > log_bytes) {
        fs::rename(folder_ / "log", folder_ / "log.old");
    }
    if (!is_folder(folder_ / "data")) {
        launcher.set_up();
    }
    reap_later(launcher.start(native.server, "data", record()));
}

bool NativeServer::stop() const {
    const std::optional<Process> running = process();
    if (running) {
        running->stop(service_.native && service_.native->interrupted ? SIGINT : SIGTERM);
        fs::remove(record());
    }
    return running.has_value();
}

std::string NativeServer::log(size_t lines) const {
    const fs::path path = folder_ / "log";
    if (!is_file(path)) {
        return {};
    }
    const size_t size = fs::file_size(path);
    const std::string text = read_span(path, {size - std::min(size, log_bytes), size});
    size_t begin = text.size();
    for (; lines > 0 && begin > 0; --lines) {
        begin = begin < 2 ? 0 : text.rfind('\n', begin - 2) + 1;
    }
    return text.substr(begin);
}

}  // namespace squads::stack
