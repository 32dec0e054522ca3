#include "range.hpp"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::ledger {
namespace {

// From noon, which every day has. The day and the month may overflow.
std::int64_t local_midnight(int year, int month, int day) {
    std::tm noon{
        .tm_hour = 12, .tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900, .tm_isdst = -1};
    return start_of(Period::Day, std::int64_t{std::mktime(&noon)} * 1000);
}

std::optional<int> days_back(std::string_view text) {
    if (text == "today" || text == "yesterday") {
        return text == "today" ? 0 : 1;
    }
    int count = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
    std::string_view unit = trim({rest, text.end()});
    unit.remove_suffix(unit.ends_with(" ago") ? 4 : 0);
    const int days = unit == "d" || unit == "day" || unit == "days"     ? 1
                     : unit == "w" || unit == "week" || unit == "weeks" ? 7
                                                                        : 0;
    return error == std::errc() && days > 0 && count >= 0 && count < 100'000
               ? std::optional(count * days)
               : std::nullopt;
}

std::optional<Range> days_named(std::string text, std::int64_t now) {
    if (const std::optional<int> back = days_back(text)) {
        return day_around(start_of(Period::Day, now) + day_ms / 2 - *back * day_ms);
    }
    if (text.size() == 8 && text.find_first_not_of("0123456789") == std::string::npos) {
        text.insert(6, "-").insert(4, "-");
    }
    std::optional<Date> date = find_date(text);
    if (const int month = month_named(text); month != 0) {
        date = Date{0, month, 0, {0, text.size()}};
    }
    if (!date || date->span.of(text) != text) {
        return std::nullopt;
    }
    auto [year, month, day, span] = *date;
    if (year == 0) {
        year = std::stoi(format_local_time(now, "%Y"));
        year -= local_midnight(year, month, std::max(day, 1)) > now ? 1 : 0;
    }
    if (day == 0) {
        return Range{local_midnight(year, month, 1), local_midnight(year, month + 1, 1)};
    }
    return (std::chrono::year(year) / month / day).ok()
               ? std::optional(day_around(local_midnight(year, month, day)))
               : std::nullopt;
}

Range require_days(const char* flag, const std::string& text, std::int64_t now) {
    const std::optional<Range> days = days_named(fold_case(trim(text)), now);
    if (!days) {
        throw invalid("usage", fmt::format("{} needs a date, and '{}' is not one", flag, text),
                      "Write it as 2026-02-03, 3 Feb, Feb 2026, yesterday or 7d.");
    }
    return *days;
}

}  // namespace

Range day_around(std::int64_t time) {
    const std::int64_t begin = start_of(Period::Day, time);
    return {begin, start_of(Period::Day, begin + day_ms * 3 / 2)};
}

Range range_of(const std::string& since, const std::string& until, std::int64_t now) {
    Range range;
    if (!since.empty()) {
        range.begin = std::max<std::int64_t>(require_days("--since", since, now).begin, 0);
    }
    if (!until.empty()) {
        range.end = require_days("--until", until, now).end;
    }
    if (range.begin >= range.end) {
        throw invalid("usage", fmt::format("--until {} is before --since {}", until, since),
                      "Swap them, or give the years.");
    }
    return range;
}

}  // namespace squads::ledger
