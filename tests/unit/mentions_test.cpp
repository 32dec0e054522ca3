// What of an agent's words is meant for others.
#include "runner/mentions.hpp"

#include "unit/checks.hpp"

namespace squads::testing {
namespace {

Words mentions_in(std::string_view text) {
    Words found;
    for (const runner::Mention& mention : runner::find_mentions(text)) {
        found.push_back(fmt::format("{} {}={}", name_of(mention.kind), mention.to, mention.text));
    }
    return found;
}

}  // namespace

TEST(Mentions, BeginALineAndLastAParagraph) {
    EXPECT_THAT(mentions_in("Done.\r\n@bob: use v2\r\nof the API\r\n- **@qa**, look\n\nThat is "
                            "all, @ann.\n**Decision:** tabs\nFINDING: slow"),
                ElementsAre("mail bob=use v2\nof the API", "mail qa=look", "note decision=tabs",
                            "note finding=slow"));
}

TEST(Mentions, AreNotFoundInCodeOrProse) {
    EXPECT_THAT(mentions_in("```java\n@Override void run()\n```\nmail me@example.com\nFindings: "
                            "none\n@bob\n\n@ alone"),
                IsEmpty());
    EXPECT_THAT(mentions_in("@bob try\n```\na\n\n@b c\n```"),
                ElementsAre("mail bob=try\n```\na\n\n@b c\n```"));
}

TEST(Mentions, AreFoundAmongAnyTextAndHoldOnlyWhatWasSaid) {
    Words pieces = awkward_pieces();
    std::erase_if(pieces, [](const std::string& piece) { return piece == "`" || piece == "~"; });
    for_seeds(300, [&](Dice& dice) {
        const std::string text = dice.text(pieces, 60) + "\n@bob hello\n\n" + dice.text(pieces, 60);
        EXPECT_THAT(mentions_in(text), Contains("mail bob=hello"));
        for (const runner::Mention& mention : runner::find_mentions(text)) {
            EXPECT_THAT(text, HasSubstr("@" + mention.to));
        }
    });
}

}  // namespace squads::testing
