#pragma once

#include <algorithm>
#include <chrono>

namespace squads::services {

// One time limit for all the steps of a probe.
class Deadline {
public:
    explicit Deadline(std::int64_t milliseconds)
        : end_(Clock::now() + std::chrono::milliseconds(milliseconds)) {}

    bool has_passed() const { return Clock::now() >= end_; }

    // At least 1, since to a socket 0 is no limit.
    std::int64_t left_ms() const {
        return std::max<std::int64_t>(
            1, std::chrono::ceil<std::chrono::milliseconds>(end_ - Clock::now()).count());
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point end_;
};

}  // namespace squads::services
