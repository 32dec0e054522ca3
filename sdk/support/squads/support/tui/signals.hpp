// While this lives, the signals that concern a full screen can be waited for with poll(), and a
// crash puts the terminal back first. They are caught, not blocked: a mask would pass to a runner.
#pragma once

#include <csignal>
#include <squads/support/files.hpp>

namespace squads::tui {

class Signals {
public:
    Signals();
    Signals(const Signals&) = delete;
    ~Signals();

    // What a crash writes to the terminal, after restoring the modes that it had at first.
    static void write_on_crash(std::string bytes);

    // Stops the process as Ctrl-Z does, and returns when it is continued.
    static void suspend();

    int descriptor() const { return read_end_.get(); }
    std::vector<int> take() const;

private:
    Descriptor read_end_;
    Descriptor write_end_;
    std::vector<std::pair<int, struct sigaction>> earlier_;
};

}  // namespace squads::tui
