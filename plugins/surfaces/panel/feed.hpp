// The panel's side that calls the host. It has a thread to itself, so that no key waits for a large
// report, a diff or a runner. With nothing to do, it sleeps in poll() without a time limit.
#pragma once

#include <squads/support/runner_watch.hpp>

#include "mailbox.hpp"
#include "view/exchange.hpp"

namespace squads::panel {

class Feed {
public:
    Feed(const Host& host, Row& warnings, Mailbox<Request>& requests, Mailbox<Update>& updates);

    // Until it is told to quit.
    void serve();

private:
    // What has been read of the run on the screen.
    struct Followed {
        RunReport report;
        Descriptor bell;
        std::int64_t seen = 0;
        size_t named_teammates = 0;
        bool behind = false;  // There are more events to read.
    };

    void wait();
    std::string take_warnings();
    void expect_changes();
    bool take_requests();
    void attend_to(Interest interest);
    void carry_out(const Action& action);
    void refresh();
    void read_report();
    void read_events();
    void read_names(Progress& progress);
    void read_runs();
    void guarded(void (Feed::*step)());

    const Host& host_;
    Row& warnings_;
    Mailbox<Request>& requests_;
    Mailbox<Update>& updates_;
    RunnerWatch runners_;
    Interest interest_;
    Followed run_;
    bool stale_ = false;
    bool content_stale_ = false;
    Pace pace_;
    Rechecks rechecks_;
};

}  // namespace squads::panel
