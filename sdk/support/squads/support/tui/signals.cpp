#include <squads/support/tui/signals.hpp>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

namespace squads::tui {
namespace {

int signal_pipe = -1;
termios first_modes;
std::string crash_bytes;

void pass_on(int number) {
    const int interrupted = errno;
    const auto byte = static_cast<char>(number);
    [[maybe_unused]] const ssize_t written = ::write(signal_pipe, &byte, 1);
    errno = interrupted;
}

void restore_and_die(int number) {
    ::tcsetattr(STDIN_FILENO, TCSANOW, &first_modes);
    [[maybe_unused]] const ssize_t written =
        ::write(STDOUT_FILENO, crash_bytes.data(), crash_bytes.size());
    std::signal(number, SIG_DFL);
    std::raise(number);
}

struct sigaction handle(int number, void (*handler)(int)) {
    struct sigaction action{};
    struct sigaction earlier{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, &earlier);
    return earlier;
}

}  // namespace

Signals::Signals() {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        throw io_error("open", "a pipe");
    }
    read_end_ = Descriptor(ends[0]);
    write_end_ = Descriptor(ends[1]);
    signal_pipe = ends[1];
    ::tcgetattr(STDIN_FILENO, &first_modes);
    for (const int number : {SIGWINCH, SIGTSTP, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
        earlier_.emplace_back(number, handle(number, pass_on));
    }
    for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
        earlier_.emplace_back(number, handle(number, restore_and_die));
    }
}

Signals::~Signals() {
    for (const auto& [number, action] : earlier_) {
        ::sigaction(number, &action, nullptr);
    }
}

void Signals::write_on_crash(std::string bytes) {
    crash_bytes = std::move(bytes);
}

void Signals::suspend() {
    handle(SIGTSTP, SIG_DFL);
    std::raise(SIGTSTP);
    handle(SIGTSTP, pass_on);
}

std::vector<int> Signals::take() const {
    std::array<char, 64> bytes{};
    const ssize_t count = ::read(read_end_.get(), bytes.data(), bytes.size());
    return {bytes.begin(), bytes.begin() + std::max<ssize_t>(count, 0)};
}

}  // namespace squads::tui
