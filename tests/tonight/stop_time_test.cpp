#include "stop_time.hpp"
#include "night_test.hpp"

namespace squads::testing {
namespace {

using tonight::next_instant;
using tonight::parse_time_of_day;

TEST(TonightStopTime, ReadsTimesAsPeopleTypeThemAndRefusesTheRest) {
    EXPECT_EQ(parse_time_of_day("07:00"), 7 * 3600);
    EXPECT_EQ(parse_time_of_day(" 7 "), 7 * 3600);
    EXPECT_EQ(parse_time_of_day("6:30 PM"), 18 * 3600 + 1800);
    EXPECT_EQ(parse_time_of_day("12am"), 0);
    for (const char* bad :
         {"", "am", "24:00", "7:5", "07:60", "0pm", "-1", "7:", "1:00:00:00", "700"}) {
        EXPECT_THROW(parse_time_of_day(bad), Error) << bad;
    }
    Dice dice(1);
    for (int round = 0; round < 3000; ++round) {
        const std::string text = dice.text({"0", "1", "23", "59", ":", "pm", " ", "-", "é"}, 5);
        try {
            const int seconds = parse_time_of_day(text);
            EXPECT_EQ(parse_time_of_day(fmt::format("{}:{:02}:{:02}", seconds / 3600,
                                                    seconds / 60 % 60, seconds % 60)),
                      seconds);
        } catch (const Error& error) {
            EXPECT_EQ(error.problem().code, "usage");
        }
    }
}

TEST(TonightStopTime, IsTheNextSuchInstantAcrossMidnightAndClockChanges) {
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
    const auto next = [](const char* time, const std::string& now) {
        return format_iso_time(next_instant(parse_time_of_day(time), *parse_iso_time(now + ":00")))
            .substr(0, 16);
    };
    EXPECT_EQ(next("07:00", "2036-06-01T20:00"), "2036-06-02T05:00");
    EXPECT_EQ(next("07:00", "2036-06-02T05:00"), "2036-06-03T05:00");
    EXPECT_EQ(next("23:00", "2036-06-01T20:00"), "2036-06-01T21:00");
    EXPECT_EQ(next("07:00", "2036-10-25T20:00"), "2036-10-26T06:00");
    EXPECT_EQ(next("07:00", "2036-03-29T21:00"), "2036-03-30T05:00");
    EXPECT_EQ(next("02:30", "2036-03-29T21:00"), "2036-03-30T01:00") << "skipped";
    EXPECT_EQ(next("02:30", "2036-10-25T20:00"), "2036-10-26T00:30") << "repeated";
    EXPECT_EQ(next("02:30", "2036-10-26T00:45"), "2036-10-26T01:30");
    ::unsetenv("TZ");
    ::tzset();
}

}  // namespace
}  // namespace squads::testing
