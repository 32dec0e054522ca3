#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

#include <squads/support/runner_watch.hpp>

namespace squads {

RunnerWatch::RunnerWatch(fs::path state)
    : state_(std::move(state)), inotify_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    aim();
}

void RunnerWatch::aim() {
    // Until nothing has changed, since the next folder may be made before the watch is set.
    for (fs::path watched;;) {
        fs::path nearest = state_;
        while (!is_folder(nearest) && nearest.has_relative_path()) {
            nearest = nearest.parent_path();
        }
        if (nearest == watched) {
            arrived_ = nearest == state_;
            return;
        }
        watched = nearest;
        const int watch = ::inotify_add_watch(inotify_.get(), watched.c_str(),
                                              IN_CREATE | IN_DELETE | IN_MOVED_TO);
        if (const int earlier = std::exchange(watch_, watch); earlier != watch) {
            ::inotify_rm_watch(inotify_.get(), earlier);
        }
    }
}

bool RunnerWatch::drain() {
    bool noticed = false;
    alignas(inotify_event) char bytes[4096];
    for (ssize_t count = 0; (count = ::read(inotify_.get(), bytes, sizeof bytes)) > 0;) {
        for (const char* at = bytes; at < bytes + count;) {
            const auto* event = reinterpret_cast<const inotify_event*>(at);
            noticed |= event->len == 0 || std::string_view(event->name).ends_with(".socket");
            at += sizeof *event + event->len;
        }
    }
    if (!arrived_) {
        aim();
        return arrived_;
    }
    return noticed;
}

Descriptor attend_run(const Host& host, const std::string& run) {
    return Descriptor(host.get<int>("journal.bell", {{"id", run}, {"attend", true}}));
}

bool drain_bell(Descriptor& bell) {
    char bytes[4096];
    ssize_t count = 0;
    while ((count = ::recv(bell.get(), bytes, sizeof bytes, MSG_DONTWAIT)) > 0) {
    }
    if (count == 0 || errno != EAGAIN) {
        bell.close();
    }
    return static_cast<bool>(bell);
}

void Pace::rest_after(Clock::time_point began) {
    constexpr std::chrono::milliseconds least_rest(40);
    constexpr int rest_per_work = 4;
    const Clock::time_point now = Clock::now();
    rested_at_ = now + std::max<Clock::duration>(least_rest, (now - began) * rest_per_work);
}

void Rechecks::begin() {
    const auto now = Pace::Clock::now();
    times_ = {now + std::chrono::seconds(2), now + std::chrono::milliseconds(200)};
}

bool Rechecks::take_due() {
    const auto now = Pace::Clock::now();
    return std::erase_if(times_, [&](const auto& time) { return time <= now; }) > 0;
}

Pace::Clock::time_point Rechecks::next() const {
    return times_.empty() ? Pace::Clock::time_point::max() : times_.back();
}

int milliseconds_until(Pace::Clock::time_point time) {
    if (time == Pace::Clock::time_point::max()) {
        return -1;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Pace::Clock::now());
    return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
}

}  // namespace squads
