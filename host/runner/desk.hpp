// An attempt's own socket, through which its agent reaches the runner: a line in, a line out.
#pragma once

#include <list>
#include <squads/support/files.hpp>

#include "runner/loop.hpp"

namespace squads::runner {

class Desk {
public:
    using Serve = std::function<std::string(std::string_view line)>;

    Desk(Loop& loop, const fs::path& socket, Serve serve);

    // Only its descendants are served, so an agent that finds another's socket cannot act as that
    // one.
    pid_t keeper = 0;
    bool detached = false;

private:
    struct Caller {
        Descriptor socket;
        Loop::Watch watch;
        std::string unread;
        std::string unwritten;
    };

    void admit(Descriptor socket);
    void attend(std::list<Caller>::iterator caller);
    bool hear(Caller& caller);
    static bool flush(Caller& caller);

    Loop& loop_;
    Serve serve_;
    Descriptor listener_;
    Loop::Watch listening_;
    std::list<Caller> callers_;
};

}  // namespace squads::runner
