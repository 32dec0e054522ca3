// A time of day as the user types it, and the instant that it next stands for.
#pragma once

#include <cstdint>
#include <string_view>

namespace squads::tonight {

// Seconds after midnight, from "07:00", "7", "6:30am" or "23:59:30". Anything else is refused.
int parse_time_of_day(std::string_view text);

// When the local clock next reaches that time. If it skips the time, that is at the jump.
std::int64_t next_instant(int time_of_day, std::int64_t now);

}  // namespace squads::tonight
