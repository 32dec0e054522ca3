// The days that --since and --until name.
#pragma once

#include <cstdint>
#include <string>

namespace squads::ledger {

struct Range {
    std::int64_t begin = 0;
    std::int64_t end = INT64_MAX;  // The first moment that is not in it.

    bool has(std::int64_t time) const { return time >= begin && time < end; }
};

// Either may be empty. Both are included, in local time.
Range range_of(const std::string& since, const std::string& until, std::int64_t now);

// The local day around a time.
Range day_around(std::int64_t time);

}  // namespace squads::ledger
