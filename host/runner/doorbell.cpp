#include "runner/doorbell.hpp"

#include <sys/socket.h>

#include <squads/support/sockets.hpp>

namespace squads::runner {

Doorbell::Doorbell(Loop& loop, const Descriptor& listener, Loop::Callback on_ring)
    : on_ring_(std::move(on_ring)) {
    watch_ = loop.when_readable(listener.get(), [this, &loop, &listener] {
        while (Descriptor visitor = accept_from(listener)) {
            // For a commit made between its connecting and its being accepted.
            ::send(visitor.get(), "!", 1, MSG_NOSIGNAL);
            const auto follower = followers_.insert(followers_.end(), {std::move(visitor)});
            follower->watch =
                loop.when_readable(follower->socket.get(), [this, follower] { hear(follower); });
        }
        on_ring_();
    });
}

void Doorbell::hear(std::list<Follower>::iterator follower) {
    char byte = 0;
    const ssize_t count = ::recv(follower->socket.get(), &byte, 1, 0);
    if (count > 0 || (count < 0 && errno == EAGAIN)) {
        follower->attends |= count > 0;
        return;
    }
    const bool attended = follower->attends;
    followers_.erase(follower);
    if (attended) {
        on_ring_();
    }
}

// A follower whose socket is full has bytes enough to wake it.
void Doorbell::notify_followers() {
    for (const Follower& follower : followers_) {
        ::send(follower.socket.get(), "!", 1, MSG_NOSIGNAL);
    }
}

bool Doorbell::is_attended() const {
    return std::ranges::any_of(followers_, &Follower::attends);
}

}  // namespace squads::runner
