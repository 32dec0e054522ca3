#include "runner/desk.hpp"

#include <sys/socket.h>

#include <squads/support/processes.hpp>
#include <squads/support/sockets.hpp>

namespace squads::runner {

Desk::Desk(Loop& loop, const fs::path& socket, Serve serve)
    : loop_(loop), serve_(std::move(serve)), listener_(listen_at(socket)) {
    listening_ = loop.when_readable(listener_.get(), [this] {
        while (Descriptor caller = accept_from(listener_)) {
            admit(std::move(caller));
        }
    });
}

void Desk::admit(Descriptor socket) {
    constexpr size_t most_callers = 16;
    ucred peer{};
    socklen_t size = sizeof peer;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
    const std::vector<pid_t> lineage = lineage_of(peer.pid);
    // What an engine starts descends from no keeper, unlike any other agent on this machine.
    const bool is_own = std::ranges::count(lineage, keeper) > 0 ||
                        (detached && enclosing_attempt(peer.pid).empty());
    if (callers_.size() >= most_callers || !is_own) {
        return;
    }
    attend(callers_.insert(callers_.end(), {std::move(socket)}));
}

// Nothing more is read from a caller until it has taken its answers.
void Desk::attend(std::list<Caller>::iterator caller) {
    const bool is_behind = !caller->unwritten.empty();
    const auto go_on = [this, caller, is_behind] {
        if (!(is_behind || hear(*caller)) || !flush(*caller)) {
            callers_.erase(caller);
        } else if (is_behind == caller->unwritten.empty()) {
            attend(caller);
        }
    };
    caller->watch.reset();
    caller->watch = is_behind ? loop_.when_writable(caller->socket.get(), go_on)
                              : loop_.when_readable(caller->socket.get(), go_on);
}

// These two return false once it has left. Of a line that is too long, enough is kept to tell that.
bool Desk::hear(Caller& caller) {
    constexpr size_t most_bytes = (8 << 20) + 1;
    char buffer[65536];
    const ssize_t count = ::recv(caller.socket.get(), buffer, sizeof buffer, 0);
    if (count <= 0) {
        return count < 0 && errno == EAGAIN;
    }
    for (std::string_view bytes(buffer, static_cast<size_t>(count)); !bytes.empty();) {
        const size_t end = bytes.find('\n');
        caller.unread += bytes.substr(0, std::min(end, most_bytes - caller.unread.size()));
        if (end == std::string_view::npos) {
            break;
        }
        bytes.remove_prefix(end + 1);
        const std::string reply = serve_(std::exchange(caller.unread, {}));
        caller.unwritten += reply.empty() || reply.ends_with('\n') ? reply : reply + "\n";
    }
    return true;
}

bool Desk::flush(Caller& caller) {
    const ssize_t count = caller.unwritten.empty()
                              ? 0
                              : ::send(caller.socket.get(), caller.unwritten.data(),
                                       caller.unwritten.size(), MSG_NOSIGNAL);
    caller.unwritten.erase(0, static_cast<size_t>(std::max<ssize_t>(count, 0)));
    return count >= 0 || errno == EAGAIN;
}

}  // namespace squads::runner
