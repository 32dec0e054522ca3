#include "cron.hpp"

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "support/fixture.hpp"

namespace squads::testing {
namespace {

using triggers::Cron;

void use_zone(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
}

Words next_times(const char* line, const char* after, size_t count) {
    Words times;
    for (std::int64_t time = parse_iso_time(after).value(); times.size() < count;) {
        time = Cron(line).next_after(time);
        times.push_back(format_local_time(time, "%F %R %Z"));
    }
    return times;
}

TEST(Cron, ReadsNamesStepsAndShorthands) {
    use_zone("UTC");
    const char* friday = "2027-01-01T12:00:00.000Z";
    EXPECT_THAT(
        next_times("0  7 * JAN Sat-Sun", friday, 3),
        ElementsAre("2027-01-02 07:00 UTC", "2027-01-03 07:00 UTC", "2027-01-09 07:00 UTC"));
    EXPECT_THAT(
        next_times("50/5 12 * * *", friday, 3),
        ElementsAre("2027-01-01 12:50 UTC", "2027-01-01 12:55 UTC", "2027-01-02 12:50 UTC"));
    EXPECT_THAT(next_times("@monthly", friday, 1), ElementsAre("2027-02-01 00:00 UTC"));
    EXPECT_THAT(next_times("0 0 29 2 7", friday, 1), ElementsAre("2032-02-29 00:00 UTC"));
}

TEST(Cron, AFixedTimeComesOnceWhenTheClocksChange) {
    use_zone("America/New_York");
    EXPECT_THAT(next_times("30 2 * * *", "2027-03-13T12:00:00.000Z", 2),
                ElementsAre("2027-03-14 03:00 EDT", "2027-03-15 02:30 EDT"));
    EXPECT_THAT(next_times("30 1 * * *", "2027-11-06T12:00:00.000Z", 2),
                ElementsAre("2027-11-07 01:30 EDT", "2027-11-08 01:30 EST"));
    EXPECT_THAT(
        next_times("30 * * * *", "2027-11-07T05:00:00.000Z", 3),
        ElementsAre("2027-11-07 01:30 EDT", "2027-11-07 01:30 EST", "2027-11-07 02:30 EST"));
}

TEST(Cron, RefusesWhatIsNoSchedule) {
    for (const char* line : {"", "* * * *", "* * * * * *", "60 * * * *", "0 24 * * *", "0 0 0 * *",
                             "*/0 * * * *", "5-1 * * * *", "1,,2 * * * *", "0 0 30 2 *", "@reboot",
                             "0 0 * ebm *", "-1 * * * *", "99999999999 * * * *", "1/2/3 * * * *"}) {
        EXPECT_THROW(Cron{line}, Error) << line;
    }
    Dice dice(1);
    for (int round = 0; round < 2000; ++round) {
        std::string line;
        for (int field = 0; field < 5; ++field) {
            line +=
                dice.one_in(4) ? dice.text({"*", "1", "31", "-", "/", ",", "sun", "é"}, 4) : "*";
            line += ' ';
        }
        try {
            EXPECT_GT(Cron(line).next_after(1'800'000'000'000), 1'800'000'000'000) << line;
        } catch (const Error& error) {
            EXPECT_EQ(error.problem().code, "bad_cron") << line;
        }
    }
}

// A field's text, and the values that it was made from.
struct DrawnField {
    std::string text;
    std::set<int> values;

    DrawnField(Dice& dice, int count) {
        const bool all = dice.one_in(3);
        for (size_t items = all ? 1 : 1 + dice.below(3); items > 0; --items) {
            const int first = all ? 0 : static_cast<int>(dice.below(count == 24 ? 4 : count));
            const int last = all ? count - 1 : first + static_cast<int>(dice.below(count - first));
            const int step = all && count < 60 ? 1 : 1 + static_cast<int>(dice.below(count - 1));
            text += fmt::format("{}{}/{}", text.empty() ? "" : ",",
                                all ? "*" : fmt::format("{}-{}", first, last), step);
            for (int value = first; value <= last; value += step) {
                values.insert(value);
            }
        }
    }
};

// Watches the wall clock minute by minute, as a daemon would.
std::vector<std::int64_t> watch_clock(std::int64_t from, std::int64_t to, const DrawnField& minutes,
                                      const DrawnField& hours, const DrawnField& weekdays) {
    std::vector<std::int64_t> due;
    std::time_t highest = 0;
    for (std::time_t now = from / 1000; now <= to / 1000; now += 60) {
        std::tm parts{};
        const std::time_t wall = now + ::localtime_r(&now, &parts)->tm_gmtoff;
        const bool by_real_time = hours.values.size() == 24 || highest == 0;
        bool matched = false;
        for (std::time_t each = by_real_time ? wall : highest + 60; each <= wall; each += 60) {
            ::gmtime_r(&each, &parts);
            matched |= minutes.values.contains(parts.tm_min) &&
                       hours.values.contains(parts.tm_hour) &&
                       weekdays.values.contains(parts.tm_wday);
        }
        highest = std::max(highest, wall);
        if (matched && now * 1000 > from) {
            due.push_back(now * 1000);
        }
    }
    return due;
}

TEST(Cron, AgreesWithWatchingTheClockAcrossChanges) {
    Dice dice(2);
    for (const auto& [zone, day] : {std::pair{"America/New_York", "2024-03-09"},
                                    {"America/New_York", "2024-11-02"},
                                    {"Australia/Lord_Howe", "2024-04-05"},
                                    {"Australia/Lord_Howe", "2024-10-04"},
                                    {"America/Santiago", "2024-04-06"},
                                    {"America/Santiago", "2024-09-07"},
                                    {"Asia/Kathmandu", "2024-12-30"}}) {
        use_zone(zone);
        const std::int64_t from = parse_iso_time(day + std::string("T00:00:00.000Z")).value();
        const std::int64_t to = from + 3 * day_ms;
        for (int round = 0; round < 25; ++round) {
            const DrawnField minutes(dice, 60);
            const DrawnField hours(dice, 24);
            const DrawnField weekdays(dice, 7);
            const std::string line =
                fmt::format("{} {} * * {}", minutes.text, hours.text, weekdays.text);
            const Cron cron(line);
            std::vector<std::int64_t> due;
            for (std::int64_t time = from; (time = cron.next_after(time)) <= to;) {
                due.push_back(time);
            }
            ASSERT_EQ(due, watch_clock(from, to, minutes, hours, weekdays)) << zone << " " << line;
        }
    }
}

}  // namespace
}  // namespace squads::testing
