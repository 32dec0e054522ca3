#include "cron.hpp"

#include <fmt/format.h>

#include <charconv>
#include <ctime>
#include <squads/error.hpp>
#include <squads/support/text.hpp>

namespace squads::triggers {
namespace {

constexpr std::int64_t minutes_a_day = 24 * 60;

struct CronField {
    const char* noun;
    int least;
    int most;
    std::string_view names;  // Of its values from the least, three letters each.
};

[[noreturn]] void refuse_cron(const std::string& cause) {
    throw invalid("bad_cron", cause,
                  "A cron line is minute, hour, day, month and weekday, as in \"30 7 * * 1-5\".");
}

int read_cron_value(std::string_view word, const CronField& field) {
    if (const size_t at = field.names.find(word);
        word.size() == 3 && at != std::string_view::npos && at % 3 == 0) {
        return field.least + static_cast<int>(at / 3);
    }
    int value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || end != word.end() || value < field.least || value > field.most) {
        refuse_cron(fmt::format("the {} must be from {} to {}, not '{}'", field.noun, field.least,
                                field.most, clip(word, 40)));
    }
    return value;
}

std::bitset<60> read_cron_field(std::string_view text, const CronField& field) {
    std::bitset<60> values;
    for (const std::string_view item : split(text, ',')) {
        const size_t slash = item.find('/');
        const bool has_step = slash != std::string_view::npos;
        const std::string_view range = item.substr(0, slash);
        const int step =
            has_step ? read_cron_value(item.substr(slash + 1), {"step", 1, field.most + 1}) : 1;
        int first = field.least;
        int last = field.most;
        if (const size_t dash = range.find('-'); dash != std::string_view::npos) {
            first = read_cron_value(range.substr(0, dash), field);
            last = range.ends_with("-sun") && field.most == 7 && first > 0
                       ? 7
                       : read_cron_value(range.substr(dash + 1), field);
        } else if (range != "*") {
            first = read_cron_value(range, field);
            last = has_step ? last : first;
        }
        if (first > last) {
            refuse_cron(fmt::format("the range '{}' runs backwards", clip(range, 40)));
        }
        for (int value = first; value <= last; value += step) {
            values.set(static_cast<size_t>(value));
        }
    }
    return values;
}

std::string without_shorthand(const std::string& line) {
    constexpr std::pair<std::string_view, const char*> shorthands[] = {
        {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
        {"@weekly", "0 0 * * 0"},  {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
        {"@annually", "0 0 1 1 *"}};
    for (const auto& [name, meaning] : shorthands) {
        if (line == name) {
            return meaning;
        }
    }
    return line;
}

// How many minutes the wall clock is ahead of UTC.
std::int64_t offset_at(std::int64_t minute) {
    const std::time_t seconds = minute * 60;
    std::tm local{};
    ::localtime_r(&seconds, &local);
    return local.tm_gmtoff / 60;
}

// The first minute after `from` with another offset, or else `to`.
std::int64_t first_change(std::int64_t from, std::int64_t to) {
    const std::int64_t offset = offset_at(from);
    if (offset_at(to) == offset) {
        return to;
    }
    while (to - from > 1) {
        const std::int64_t middle = from + (to - from) / 2;
        (offset_at(middle) == offset ? from : to) = middle;
    }
    return to;
}

}  // namespace

Cron::Cron(std::string_view line) {
    const std::string text = without_shorthand(fold_case(one_line(line)));
    const std::vector<std::string_view> fields = split(text, ' ');
    if (fields.size() != 5) {
        refuse_cron(fmt::format("'{}' is not the 5 fields of a cron line", clip(text, 60)));
    }
    minutes_ = read_cron_field(fields[0], {"minute", 0, 59});
    hours_ = read_cron_field(fields[1], {"hour", 0, 23});
    days_ = read_cron_field(fields[2], {"day", 1, 31});
    months_ = read_cron_field(fields[3], {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"});
    weekdays_ = read_cron_field(fields[4], {"weekday", 0, 7, "sunmontuewedthufrisat"});
    weekdays_[0] = weekdays_[0] || weekdays_[7];
    if (!first_reading_from(0)) {
        refuse_cron(fmt::format("'{}' names a day that never comes", clip(text, 60)));
    }
}

std::optional<std::int64_t> Cron::first_reading_from(std::int64_t reading) const {
    namespace chrono = std::chrono;
    // The 29th of February can take this long to fall on a given weekday.
    constexpr std::int64_t longest_wait = 41 * 366;
    const std::int64_t today = reading / minutes_a_day;
    for (std::int64_t day = today; day < today + longest_wait; ++day) {
        const chrono::sys_days point{chrono::days(day)};
        const chrono::year_month_day date(point);
        if (!months_[static_cast<unsigned>(date.month())]) {
            day = chrono::sys_days(date.year() / date.month() / chrono::last)
                      .time_since_epoch()
                      .count();
            continue;
        }
        if (!days_[static_cast<unsigned>(date.day())] ||
            !weekdays_[chrono::weekday(point).c_encoding()]) {
            continue;
        }
        for (auto at = day == today ? reading % minutes_a_day : 0; at < minutes_a_day; ++at) {
            if (!hours_[at / 60]) {
                at += 59 - at % 60;
            } else if (minutes_[at % 60]) {
                return day * minutes_a_day + at;
            }
        }
    }
    return std::nullopt;
}

bool Cron::is_due_at(std::int64_t minute) const {
    const std::int64_t offset = offset_at(minute);
    const std::int64_t reading = minute + offset;
    if (hours_.count() == 24) {
        return first_reading_from(reading) == reading;
    }
    const std::int64_t set_back = offset_at(minute - minutes_a_day) - offset;
    if (set_back > 0 && offset_at(minute - set_back) != offset) {
        return false;
    }
    const std::int64_t first_skipped = minute + std::min(offset, offset_at(minute - 1));
    return first_reading_from(first_skipped).value() <= reading;
}

std::int64_t Cron::next_after(std::int64_t time, std::int64_t horizon) const {
    std::int64_t minute = std::max<std::int64_t>(time / 60'000, 2 * minutes_a_day);
    do {
        const std::int64_t offset = offset_at(minute);
        const std::int64_t guess = first_reading_from(minute + offset + 1).value() - offset;
        // No zone changes its clocks and changes them back within a week.
        minute = first_change(minute, std::min(guess, minute + 7 * minutes_a_day));
    } while (minute * 60'000 <= horizon && !is_due_at(minute));
    return minute * 60'000;
}

}  // namespace squads::triggers
