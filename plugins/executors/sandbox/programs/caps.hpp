// The caps of a sandbox that has no cgroup, as most users cannot make one.
#pragma once

#include <cstdint>

namespace squads::sandbox {

// 0 is no cap.
struct Caps {
    std::int64_t cpus = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t processes = 0;

    // On this process and all that it starts. Returns false, with errno set, if it fails.
    bool impose() const;

    // For what the kernel does not hold: memory as a sum, and the processes of root. It looks at
    // all that /proc shows, and says on stderr which cap is passed.
    bool are_passed() const;

    // Until the next look; -1 if none is needed.
    int pause_ms() const;
};

}  // namespace squads::sandbox
