#include "runner/job.hpp"

#include <sys/eventfd.h>

#include <csignal>

namespace squads::runner {

Job::Job(Loop& loop, std::unique_ptr<Job> earlier, Work work) : stop_(::eventfd(0, EFD_CLOEXEC)) {
    if (!stop_) {
        throw io_error("open", "an event");
    }
    thread_ =
        std::thread([this, &loop, earlier = std::move(earlier), work = std::move(work)]() mutable {
            // They are the loop's, and would only cut this thread's system calls short.
            sigset_t all;
            sigfillset(&all);
            ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
            earlier.reset();
            loop.soon(work(stop_));
        });
}

Job::~Job() {
    stop();
    thread_.join();
}

void Job::stop() const {
    ::eventfd_write(stop_.get(), 1);
}

}  // namespace squads::runner
