#include "stop_time.hpp"

#include <charconv>
#include <ctime>
#include <squads/error.hpp>
#include <squads/support/text.hpp>

namespace squads::tonight {

int parse_time_of_day(std::string_view text) {
    const std::string folded = fold_case(trim(text));
    const bool is_afternoon = folded.ends_with("pm");
    const bool has_half = is_afternoon || folded.ends_with("am");
    const std::vector<std::string_view> parts =
        split(trim(std::string_view(folded).substr(0, folded.size() - (has_half ? 2 : 0))), ':');
    std::array<unsigned, 3> numbers{};
    bool valid =
        std::ssize(parts) == std::ranges::count(folded, ':') + 1 && parts.size() <= numbers.size();
    for (size_t at = 0; valid && at < parts.size(); ++at) {
        const std::string_view part = parts[at];
        valid = (part.size() == 2 || (at == 0 && part.size() == 1)) &&
                std::from_chars(part.begin(), part.end(), numbers.at(at)).ptr == part.end();
    }
    const auto [hour, minute, second] = numbers;
    if (!valid || minute > 59 || second > 59 || (has_half ? hour < 1 || hour > 12 : hour > 23)) {
        throw invalid("usage", "--stop-at needs a time of day, not '" + clip(text, 40) + "'",
                      "Write it as 07:00 or 6:30am.");
    }
    const unsigned full_hour = has_half ? hour % 12 + (is_afternoon ? 12 : 0) : hour;
    return static_cast<int>(full_hour * 3600 + minute * 60 + second);
}

// It steps through the minutes, since mktime() may give either of two times that the clock repeats.
std::int64_t next_instant(int time_of_day, std::int64_t now) {
    const auto times_reached = [&](std::time_t time) {
        std::tm local{};
        ::localtime_r(&time, &local);
        return (time + local.tm_gmtoff - time_of_day) / 86'400;
    };
    std::time_t time = now / 60'000 * 60 + time_of_day % 60;
    while (time * 1000 <= now || times_reached(time) <= times_reached(time - 60)) {
        time += 60;
    }
    return time * 1000;
}

}  // namespace squads::tonight
