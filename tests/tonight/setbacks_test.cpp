// Nights that meet a daily cap, a quota or an outage.
#include "night_test.hpp"

namespace squads::testing {
namespace {

class TonightsSetbacks : public Tonight {
protected:
    // When the first goal is to be taken up again, once all of them wait.
    std::int64_t await_retry_after(std::int64_t earlier) {
        Json goals;
        EXPECT_TRUE(eventually([&] {
            goals = json({"tonight", "status"})["goals"];
            return std::ranges::all_of(goals, [&](const Json& goal) {
                return goal["outcome"] == "waiting" && goal.value("retryAt", Json()) > earlier;
            });
        })) << goals
            << events();
        return goals.at(0).at("retryAt");
    }
};

TEST_F(TonightsSetbacks, ADailyCapIsWaitedOutButOnlyOnce) {
    squad({"Grow", "Wait"});
    write(home / ".squad/config.yaml",
          "backend: worker\nbackends: {worker: {command: worker, paid: true}}\nbudget: {daily: "
          "0.0001}\n");
    script("echo $R > grown");

    begin({"-p", "1"});
    EXPECT_EQ(await_retry_after(0), instant("2036-06-01T22:01:00Z"));
    EXPECT_THAT(saved_report(), HasSubstr("Goal 2 waits until Mon 00:01"));
    set_clock("2036-06-01T22:01:00Z");
    const Json report = morning();

    EXPECT_EQ(one_line(seen("order")), "goal1.round1.dev goal1.round2.dev");
    EXPECT_EQ(report["ending"], "cost_cap");
    EXPECT_THAT(outcomes(report), ElementsAre("unfinished", "not_started"));
}

TEST_F(TonightsSetbacks, AMonthlyCapIsNotWaitedFor) {
    squad({"Grow"}, "budget: {monthly: 0.0001}");
    write(home / ".squad/config.yaml",
          "backend: worker\nbackends: {worker: {command: worker, paid: true}}\n");
    script("echo $R > grown");

    begin();

    EXPECT_EQ(morning()["ending"], "cost_cap");
}

TEST_F(TonightsSetbacks, AQuotaWithNoResetTimeIsTriedAgainAfterLongerPauses) {
    squad({"Grow"});
    script(R"sh([ -e "$SEEN/reset" ] || { echo 'You have hit your usage limit' >&2; exit 1; }
touch grown; echo 'Goal status: reached')sh");

    begin();
    const std::int64_t first = await_retry_after(0);
    set_clock(format_iso_time(first + 1000));
    const std::int64_t second = await_retry_after(first);
    write(home / ".cache/reset", "");
    set_clock(format_iso_time(second + 1000));
    const Json report = morning();

    EXPECT_EQ((first - instant("2036-06-01T20:00:00Z")) / 60'000, 15);
    EXPECT_EQ((second - first) / 60'000, 30);
    EXPECT_THAT(outcomes(report), ElementsAre("reached"));
    EXPECT_EQ(report["results"][0]["attempts"], 3);
}

TEST_F(TonightsSetbacks, AQuotaFallsBackToTheNextBackend) {
    squad({"Grow"});
    install("spent", "echo 'You have hit your usage limit' >&2; exit 1");
    configure({{"spent", {{"command", "spent"}}}, {"worker", {{"command", "worker"}}}});
    script("touch grown; echo 'Goal status: reached'");

    begin({"--backend", "spent,worker"});

    EXPECT_THAT(outcomes(morning()), ElementsAre("reached"));
    EXPECT_THAT(saved_report(), HasSubstr("goal1.round1.dev on worker, after quota"));
}

}  // namespace
}  // namespace squads::testing
