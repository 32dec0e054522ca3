#include "runner/desk.hpp"

#include <fcntl.h>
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
    if (callers_.size() >= most_callers || std::ranges::count(lineage_of(peer.pid), keeper) == 0) {
        return;
    }
    Descriptor copy(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
    const auto caller = callers_.insert(callers_.end(), {std::move(socket), std::move(copy)});
    caller->reading = loop_.when_readable(caller->socket.get(), [this, caller] {
        if (!hear(*caller)) {
            callers_.erase(caller);
        }
    });
}

// Returns false once it has left, or has sent or ignored more than anyone needs to.
bool Desk::hear(Caller& caller) {
    constexpr size_t most_bytes = 8 << 20;
    char bytes[65536];
    const ssize_t count = ::recv(caller.socket.get(), bytes, sizeof bytes, 0);
    if (count <= 0) {
        return count < 0 && errno == EAGAIN;
    }
    size_t searched = caller.unread.size();
    caller.unread.append(bytes, static_cast<size_t>(count));
    for (size_t end = 0;
         (end = caller.unread.find('\n', std::exchange(searched, 0))) != std::string::npos;) {
        const std::string reply = serve_(std::string_view(caller.unread).substr(0, end));
        caller.unread.erase(0, end + 1);
        caller.unwritten += reply.empty() || reply.ends_with('\n') ? reply : reply + "\n";
        flush(caller);
    }
    return caller.unread.size() + caller.unwritten.size() <= most_bytes;
}

void Desk::flush(Caller& caller) {
    const ssize_t count =
        ::send(caller.socket.get(), caller.unwritten.data(), caller.unwritten.size(), MSG_NOSIGNAL);
    caller.unwritten.erase(0, count >= 0        ? static_cast<size_t>(count)
                              : errno == EAGAIN ? 0
                                                : std::string::npos);
    if (caller.unwritten.empty()) {
        caller.writing.reset();
    } else if (!caller.writing) {
        caller.writing = loop_.when_writable(caller.copy.get(), [this, &caller] { flush(caller); });
    }
}

}  // namespace squads::runner
