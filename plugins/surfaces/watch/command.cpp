#include "command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <squads/support/watching.hpp>

namespace squads::watch {
namespace {

std::string content_of(const Descriptor& file) {
    return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

}  // namespace

Command::Command(Row words)
    : output_(::memfd_create("output", MFD_CLOEXEC)),
      errors_(::memfd_create("errors", MFD_CLOEXEC)) {
    words.insert(words.begin(), fs::read_symlink("/proc/self/exe"));
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    std::string mark = std::string(watching_variable) + "=1";
    std::vector<char*> variables{mark.data()};
    for (char** variable = environ; *variable != nullptr; ++variable) {
        variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, output_.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, errors_.get(), STDERR_FILENO);
    const int error =
        ::posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), variables.data());
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw io_error("start", words[0], error);
    }
    handle_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
    if (!handle_) {
        throw io_error("wait for", words[0]);
    }
}

Command::~Command() {
    if (pid_ != 0) {
        ::kill(pid_, SIGTERM);
        wait();
    }
}

int Command::wait() {
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string Command::output() const {
    return content_of(output_);
}

std::string Command::errors() const {
    return content_of(errors_);
}

Error Command::refusal() const {
    if (const Json data = parse_json_if_any(output()); data.contains("error")) {
        return {SQUADS_INVALID, data["error"].get<Problem>()};
    }
    constexpr std::string_view label = "error: ";
    const std::string printed = errors();
    const size_t found = printed.find(label);
    const std::string_view text =
        std::string_view(printed).substr(found == std::string::npos ? 0 : found + label.size());
    const std::string_view message = text.substr(0, text.find('\n'));
    return invalid("usage", std::string(message), std::string(trim(text.substr(message.size()))));
}

}  // namespace squads::watch
