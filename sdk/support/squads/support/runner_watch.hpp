// What a surface needs to follow runs that other processes drive, without polling.
#pragma once

#include <chrono>
#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads {

// Notices runners that come and go, by their sockets in the state folder.
class RunnerWatch {
public:
    explicit RunnerWatch(fs::path state);

    // Negative if the system has no inotify instance to spare.
    int descriptor() const { return inotify_.get(); }

    // Takes the events that wait, and says whether any may have been a runner's.
    bool drain();

private:
    void aim();

    fs::path state_;
    Descriptor inotify_;
    int watch_ = -1;
    bool arrived_ = false;  // Else it watches the nearest folder above, for the state to be made.
};

// The run's bell, as one who can answer its questions. It is not open if the run has no runner.
Descriptor attend_run(const Host& host, const std::string& run);

// Takes its rings. Returns false, and closes it, if the runner has gone.
bool drain_bell(Descriptor& bell);

// Keeps the rereading of a busy run to a fifth of a core.
class Pace {
public:
    using Clock = std::chrono::steady_clock;

    void rest_after(Clock::time_point began);
    void wake() { rested_at_ = {}; }
    bool is_rested() const { return Clock::now() >= rested_at_; }
    Clock::time_point rested_at() const { return rested_at_; }

private:
    Clock::time_point rested_at_;
};

// A runner's socket appears before its run is in the journal, and closes before its lock is free.
// So whoever sees either looks twice more.
class Rechecks {
public:
    void begin();
    bool take_due();
    Pace::Clock::time_point next() const;  // The end of time if there is none.

private:
    std::vector<Pace::Clock::time_point> times_;  // The latest first.
};

// For poll(): -1 for the end of time.
int milliseconds_until(Pace::Clock::time_point time);

}  // namespace squads
