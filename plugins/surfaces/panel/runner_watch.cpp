#include "runner_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

namespace squads::panel {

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

}  // namespace squads::panel
