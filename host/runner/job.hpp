// Work that blocks, on a thread of its own, so that the loop goes on metering the other agents.
#pragma once

#include <thread>

#include "runner/loop.hpp"

#include <squads/support/files.hpp>

namespace squads::runner {

class Job {
public:
    // `stop` becomes readable when the work should end. What it returns is called from the loop.
    using Work = std::function<Loop::Callback(const Descriptor& stop)>;

    // The work begins once that of `earlier` has ended.
    Job(Loop& loop, std::unique_ptr<Job> earlier, Work work);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    // Stops it, and waits for that.
    ~Job();

    void stop() const;

private:
    Descriptor stop_;
    std::thread thread_;
};

}  // namespace squads::runner
