// Asks a server several things at the same time.
#pragma once

#include <atomic>
#include <functional>
#include <future>

namespace squads::trackers {

// Calls `work` with each number below `count`. What one throws is thrown once all have ended.
inline void at_once(size_t count, const std::function<void(size_t)>& work) {
    constexpr size_t most_threads = 16;  // GitHub bars those who ask far more at a time.
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> threads;
    for (size_t thread = 0; thread < std::min(count, most_threads); ++thread) {
        threads.push_back(std::async(std::launch::async, [&] {
            for (size_t mine = next++; mine < count; mine = next++) {
                work(mine);
            }
        }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
}

}  // namespace squads::trackers
