// The runner's end of its socket: see journal/claim.hpp.
#pragma once

#include <list>
#include <squads/support/files.hpp>

#include "runner/loop.hpp"

namespace squads::runner {

class Doorbell {
public:
    // `on_ring` is also called when an attendant has left.
    Doorbell(Loop& loop, const Descriptor& listener, Loop::Callback on_ring);

    // Tells everyone who follows the run that there is a new commit.
    void notify_followers();

    // Whether a person is there to answer questions.
    bool is_attended() const;

private:
    struct Follower {
        Descriptor socket;
        Loop::Watch watch;
        bool attends = false;
    };

    void hear(std::list<Follower>::iterator follower);

    Loop::Callback on_ring_;
    std::list<Follower> followers_;
    Loop::Watch watch_;
};

}  // namespace squads::runner
