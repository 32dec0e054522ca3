// A reviewer's verdict, as models really write one.
#include "verdict.hpp"

#include "unit/checks.hpp"

namespace squads::testing {
namespace {

// "pass", "again" if the reviewer is asked again, or the steps that go back.
std::string verdict_in(std::string_view answer) {
    const Judgement judgement = recipes::read_verdict({"review", {"build", "docs"}}, answer);
    return !judgement.failure            ? "pass"
           : judgement.send_back.empty() ? "again"
                                         : fmt::to_string(fmt::join(judgement.send_back, ","));
}

}  // namespace

TEST(Verdict, IsReadInAnyUsualDress) {
    for (const auto& [answer, verdict] : std::vector<std::pair<std::string, std::string>>{
             {R"(Fine. {"verdict": "pass"})", "pass"},
             {"```json\r\n{\r\n  \"verdict\": \" PASS\"\r\n}\r\n```\r\nThanks.", "pass"},
             {R"({"verdict": "rework", "steps": ["Docs"], "why": {"a": "} {"}})", "docs"},
             {R"({"verdict": "rework", "steps": "build"})", "build"},
             {R"({"verdict": "rework"})", "build,docs"},
             {R"(I said {"verdict": "rework"} before. Now: {"verdict": "pass"})", "pass"},
             {R"({"verdict": "rework", "earlier": {"verdict": "pass"}})", "build,docs"},
             {R"({"verdict": "pass"} was wrong. {"verdict": "rework", "steps": ["build"],})",
              "again"},
             {R"({"verdict": "rework", "steps": ["deploy"]})", "again"},
             {R"({"verdict": "maybe"})", "again"},
             {"Verdict: pass", "again"},
             {"", "again"}}) {
        EXPECT_EQ(verdict_in(answer), verdict) << answer;
    }
}

TEST(Verdict, IsFoundAfterAnyTextAndNeverInventedFromIt) {
    for_seeds(300, [](Dice& dice) {
        const std::string text = dice.text(awkward_pieces(), 200);
        EXPECT_EQ(verdict_in(text), "again");
        EXPECT_EQ(verdict_in(text + "\n{\"verdict\": \"rework\", \"steps\": [\"docs\"]}\n" +
                             dice.text(awkward_pieces(), 20)),
                  "docs");
    });
}

}  // namespace squads::testing
