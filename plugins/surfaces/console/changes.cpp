#include "changes.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <squads/support/web_server.hpp>

namespace squads::console {
namespace {

constexpr size_t most_streams = 100;

Descriptor new_event() {
    Descriptor event(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!event) {
        throw io_error("open", "an eventfd");
    }
    return event;
}

}  // namespace

Changes::Subscription::Subscription(Changes& changes) : changes_(changes), event_(new_event()) {
    const std::scoped_lock lock(changes_.mutex_);
    if (changes_.subscribers_.size() >= most_streams) {
        throw web::Refusal(
            429, {"limit", fmt::format("the limit of {} open streams is reached", most_streams)});
    }
    changes_.subscribers_.insert(event_.get());
}

Changes::Subscription::~Subscription() {
    const std::scoped_lock lock(changes_.mutex_);
    changes_.subscribers_.erase(event_.get());
}

bool Changes::Subscription::take() const {
    eventfd_t count = 0;
    return ::eventfd_read(event_.get(), &count) == 0;
}

Changes::Changes(const fs::path& state)
    : stop_(new_event()), watcher_([this, state] { watch(state); }) {}

Changes::~Changes() {
    ::eventfd_write(stop_.get(), 1);
    watcher_.join();
}

void Changes::announce() {
    const std::scoped_lock lock(mutex_);
    for (const int subscriber : subscribers_) {
        ::eventfd_write(subscriber, 1);
    }
}

void Changes::watch(const fs::path& state) {
    RunnerWatch runners(state);
    Rechecks rechecks;
    std::array<pollfd, 2> sources{{{runners.descriptor(), POLLIN}, {stop_.get(), POLLIN}}};
    while (sources[1].revents == 0) {
        ::poll(sources.data(), sources.size(), milliseconds_until(rechecks.next()));
        const bool noticed = sources[0].revents != 0 && runners.drain();
        if (noticed) {
            rechecks.begin();
        }
        if (rechecks.take_due() || noticed) {
            announce();
        }
    }
}

}  // namespace squads::console
