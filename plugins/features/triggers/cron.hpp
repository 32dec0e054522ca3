// Five-field cron lines, in local time.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

namespace squads::triggers {

class Cron {
public:
    // Refuses a line that is malformed, or that names no day of any year.
    explicit Cron(std::string_view line);

    // The first time that it is due after this one, in milliseconds since 1970. When the clocks
    // change, a line that names its hours is due once for each: at the end of an hour that is
    // skipped, and in the first of two that read alike. One for every hour goes by real time.
    // The search stops once it is past `horizon`, and then gives only some later time.
    std::int64_t next_after(std::int64_t time, std::int64_t horizon = INT64_MAX) const;

private:
    using Values = std::bitset<60>;

    // These take minutes since 1970: the first as a wall clock reads them, the second real ones.
    std::optional<std::int64_t> first_reading_from(std::int64_t reading) const;
    bool is_due_at(std::int64_t minute) const;

    Values minutes_;
    Values hours_;
    Values days_;
    Values months_;
    Values weekdays_;
};

}  // namespace squads::triggers
