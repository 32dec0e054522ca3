#include "keyboard.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <squads/support/files.hpp>

namespace squads::signin {
namespace {

constexpr int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

termios modes_before;

extern "C" void restore_and_end(int number) {
    ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes_before);
    std::signal(number, SIG_DFL);
    std::raise(number);
}

class HiddenTyping {
public:
    HiddenTyping() {
        ::tcgetattr(STDIN_FILENO, &modes_before);
        for (const int number : ending_signals) {
            handlers_[number] = std::signal(number, restore_and_end);
        }
        termios hidden = modes_before;
        hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL | ICANON;
        if (::tcsetattr(STDIN_FILENO, TCSANOW, &hidden) != 0) {
            throw io_error("hide what is typed on", "the terminal");
        }
    }
    HiddenTyping(const HiddenTyping&) = delete;

    // The flush drops the rest of a paste of several lines, which the shell would run.
    ~HiddenTyping() {
        ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes_before);
        for (const auto& [number, handler] : handlers_) {
            std::signal(number, handler);
        }
    }

private:
    std::map<int, void (*)(int)> handlers_;
};

std::string read_input(bool one_line) {
    std::string text(size_t{16} << 10, '\0');
    size_t size = 0;
    while (!one_line || size == 0 || text[size - 1] != '\n') {
        if (size == text.size()) {
            throw invalid("limit", "the input is 16 KiB or more, which no secret is");
        }
        const ssize_t count =
            TEMP_FAILURE_RETRY(::read(STDIN_FILENO, &text[size], text.size() - size));
        if (count < 0) {
            throw io_error("read", "the input");
        }
        if (count == 0) {
            break;
        }
        size += static_cast<size_t>(count);
    }
    return text.substr(0, size);
}

}  // namespace

std::string read_secret(const std::string& prompt) {
    if (::isatty(STDIN_FILENO) == 0) {
        return read_input(false);
    }
    const HiddenTyping hidden;
    std::fputs(printable_line(prompt).c_str(), stderr);
    return read_input(true);
}

int hand_over(const Row& argv) {
    Row words = argv;
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    // Away from the project, whose settings could make an assistant run its code.
    ::posix_spawn_file_actions_addchdir_np(&actions, "/");
    pid_t child = 0;
    const int fault =
        ::posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (fault != 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) < 0) {
        throw io_error("run", argv[0], fault != 0 ? fault : errno);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace squads::signin
