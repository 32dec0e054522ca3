// Tells the open streams that something may have changed: a runner has come or gone, or a request
// has written something. All share one thread and one inotify instance, of which a user has few.
#pragma once

#include <mutex>
#include <squads/support/runner_watch.hpp>
#include <thread>

namespace squads::console {

class Changes {
public:
    class Subscription {
    public:
        // Refuses past the limit on streams.
        explicit Subscription(Changes& changes);
        Subscription(const Subscription&) = delete;
        ~Subscription();

        // Readable after a change, until that is taken.
        int descriptor() const { return event_.get(); }
        bool take() const;

    private:
        Changes& changes_;
        Descriptor event_;
    };

    explicit Changes(const fs::path& state);
    Changes(const Changes&) = delete;
    ~Changes();

    void announce();

private:
    void watch(const fs::path& state);

    std::mutex mutex_;
    std::set<int> subscribers_;
    Descriptor stop_;
    std::thread watcher_;
};

}  // namespace squads::console
