// Stands at both sides of a sandbox:
//
//   warden outside SCRATCH [RELAY...] -- ENGINE... warden
//          inside SCRATCH DIRECTORY CPUS MEMORY PROCESSES open|closed|proxy [HOST:PORT...] --
//          PROGRAM...
//
// Outside it becomes the engine, and leaves a child that holds the line and dies with it. Inside it
// is the first process, so all else ends when it does: when the program has, when a cap is passed,
// or when the line closes. A container therefore cannot outlive its client. A cap of 0 is none.
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>

#include "caps.hpp"
#include "line.hpp"

namespace squads::sandbox {
namespace {

constexpr int cannot_start = 126;
constexpr int not_found = 127;
constexpr int endings[] = {SIGTERM, SIGINT, SIGHUP};

// From SCRATCH, whose whole path may be too long for an address.
constexpr sockaddr_un line_address{AF_UNIX, ".line"};

void require(bool holds, const char* action) {
    if (!holds) {
        err(cannot_start, "cannot %s", action);
    }
}

template <class Address>
int listen_at(const Address& address, int family) {
    const int listener = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                listen(listener, SOMAXCONN) == 0,
            "listen for the sandbox");
    return listener;
}

[[noreturn]] void become(char** argv) {
    execvp(argv[0], argv);
    err(not_found, "%s", argv[0]);
}

// The signal to end reaches the program itself, which must get its time to wind up.
[[noreturn]] void outside(const char* scratch, char** relay, char** engine) {
    for (const int ending : endings) {
        std::signal(ending, SIG_IGN);
    }
    require(chdir(scratch) == 0, "enter the sandbox's folder");
    const int listener = listen_at(line_address, AF_UNIX);
    const pid_t parent = getpid();
    const pid_t holder = fork();
    require(holder >= 0, "start a process");
    if (holder > 0) {
        become(engine);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (getppid() == parent &&
        dup2(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC), STDIN_FILENO) == 0) {
        unlink(line_address.sun_path);
        if (*relay != nullptr) {
            become(relay);
        }
        char byte = 0;
        _exit(static_cast<int>(read(STDIN_FILENO, &byte, 1)));
    }
    _exit(1);
}

// Returns the port, which is any that is free if "HOST:PORT" has 0.
int hand_out_listener(int line, const std::string& endpoint) {
    const size_t colon = endpoint.rfind(':');
    const in_port_t port =
        htons(static_cast<in_port_t>(std::strtol(&endpoint[colon + 1], nullptr, 10)));
    sockaddr_in address{AF_INET, port, {htonl(INADDR_LOOPBACK)}};
    inet_pton(AF_INET, endpoint.substr(0, colon).c_str(), &address.sin_addr);
    const int listener =
        endpoint.starts_with('[')
            ? listen_at(sockaddr_in6{AF_INET6, port, 0, in6addr_loopback}, AF_INET6)
            : listen_at(address, AF_INET);
    socklen_t size = sizeof address;
    getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
    require(Parcel().send(line, listener), "reach the relay");
    close(listener);
    return ntohs(address.sin_port);
}

void open_network(int line, std::string_view network, std::span<char*> forwarded) {
    for (const char* endpoint : forwarded) {
        hand_out_listener(line, endpoint);
    }
    if (network == "open") {
        return;
    }
    const std::string proxy =
        network == "proxy"
            ? "http://127.0.0.1:" + std::to_string(hand_out_listener(line, "127.0.0.1:0"))
            : "";
    for (const char* name :
         {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
        proxy.empty() ? unsetenv(name) : setenv(name, proxy.c_str(), 1);
    }
    for (const char* name : {"no_proxy", "NO_PROXY"}) {
        setenv(name, "localhost,127.0.0.1,::1", 1);
    }
    if (!proxy.empty()) {
        setenv("NODE_USE_ENV_PROXY", "1", 1);
    }
}

int watch_over(pid_t program, int line, int signals, const Caps& caps) {
    while (true) {
        pollfd watched[] = {{line, POLLIN, 0}, {signals, POLLIN, 0}};
        poll(watched, 2, caps.pause_ms());
        for (signalfd_siginfo signal{}; read(signals, &signal, sizeof signal) > 0;) {
            if (signal.ssi_signo != SIGCHLD) {
                kill(program, static_cast<int>(signal.ssi_signo));
            }
        }
        int status = 0;
        for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (child == program) {
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            }
        }
        if (watched[0].revents != 0 || caps.are_passed()) {
            return 128 + SIGKILL;
        }
    }
}

int inside(std::span<char*> words, char** argv) {
    const auto number = [&](size_t word) { return std::strtoll(words[word], nullptr, 10); };
    const Caps caps{number(2), number(3), number(4)};
    // The program runs as the same user, and could otherwise take this process over.
    prctl(PR_SET_DUMPABLE, 0);
    const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(getpid() == 1 && chdir(words[0]) == 0 &&
                connect(line, reinterpret_cast<const sockaddr*>(&line_address),
                        sizeof line_address) == 0,
            "reach out of the sandbox");
    open_network(line, words[5], words.subspan(6));
    require(chdir(words[1]) == 0 && setenv("PWD", words[1], 1) == 0, "enter the workspace");
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (const int ending : endings) {
        sigaddset(&watched, ending);
        std::signal(ending, SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &watched, nullptr);
    const pid_t program = fork();
    require(program >= 0, "start a process");
    if (program == 0) {
        sigprocmask(SIG_UNBLOCK, &watched, nullptr);
        setsid();
        require(caps.impose(), "impose the sandbox's caps");
        become(argv);
    }
    close(STDIN_FILENO);
    const int status = watch_over(program, line, signalfd(-1, &watched, SFD_NONBLOCK), caps);
    if (status == not_found) {
        std::fputs(
            "A sandbox has only the system's programs, and those in `sandbox.toolchains` of "
            "config.\n",
            stderr);
    }
    return status;
}

}  // namespace
}  // namespace squads::sandbox

int main(int argc, char** argv) {
    using namespace squads::sandbox;
    char** const end = argv + argc;
    char** const divider = std::find(argv, end, std::string_view("--"));
    const std::string_view side = end - divider > 1 ? argv[1] : "";
    if (side == "outside" && divider >= argv + 3) {
        *divider = nullptr;
        outside(argv[2], argv + 3, divider + 1);
    }
    if (side == "inside" && divider >= argv + 8) {
        return inside({argv + 2, divider}, divider + 1);
    }
    std::fputs("This program is part of squads, which starts it when it needs it.\n", stderr);
    return 2;
}
