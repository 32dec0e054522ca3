#include <squads/support/config.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

TEST(Sizes, AreReadAsPeopleWriteThem) {
    for (const char* text : {"2g", "2G", " 2 GB ", "2GiB", "2048m", "2097152k"}) {
        EXPECT_EQ(parse_size(text), 2LL << 30) << text;
    }
    EXPECT_EQ(parse_size("1.5g"), 3LL << 29);
    for (const char* text : {"", "2", "g", "0g", "-1g", "2 gallons", "nang", "1e99g"}) {
        EXPECT_EQ(parse_size(text), std::nullopt) << text;
    }
}

TEST(Sizes, AnyTextGivesNothingOrSomethingAboveZero) {
    Dice dice(8);
    for (int round = 0; round < 2000; ++round) {
        const std::string text =
            dice.text({"0", "1", "9", ".", "-", "e", " ", "k", "G", "t", "b", "i"}, 7);
        EXPECT_GT(parse_size(text).value_or(1), 0) << text;
    }
}

}  // namespace squads::testing
