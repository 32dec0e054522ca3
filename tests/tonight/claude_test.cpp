// Whole nights of the real Claude Code, on the scripted server.
#include <atomic>

#include "night_test.hpp"

namespace squads::testing {
namespace {

bool is_at(const ModelRequest& request, int goal) {
    return request.is_from(fmt::format("goal{}.round1.dev", goal));
}

ModelReply make_file(const ModelRequest& request, const std::string& command) {
    return request.turn == 0 ? run_command(command) : say("Made it.\n\nGoal status: reached");
}

// It begins at 22:00 on the night that summer time ends, so 07:00 is ten hours away.
TEST_F(Tonight, ASimulatedNightOutlastsAQuotaACrashAndARunaway) {
    squad({"P0: Quota", "P1: Crash", "P1: Runaway", "P2: Tidy", "P2: Dawdle", "P3: Never"},
          "budget: 0.02\ntimeout: 0\ntools: [Bash]");
    check("true");
    std::atomic<bool> has_reset = false;
    const ModelServer server(*this, [&](const ModelRequest& request) -> ModelReply {
        if (!has_reset) {
            return {.status = 429,
                    .error_type = "rate_limit_error",
                    .headers = {{"anthropic-ratelimit-unified-status", "rejected"},
                                {"anthropic-ratelimit-unified-reset",
                                 std::to_string(instant("2036-10-26T03:00:00Z") / 1000)},
                                {"anthropic-ratelimit-unified-representative-claim", "five_hour"}}};
        }
        if (is_at(request, 1)) {
            return make_file(request, "echo made > made.txt");
        }
        if (is_at(request, 2)) {
            return run_command("kill -9 $PPID");
        }
        if (is_at(request, 3)) {
            return run_command("echo again");
        }
        if (is_at(request, 4) && request.mentions("The night ends in")) {
            return say("Wrapped up.");
        }
        return run_command(
            is_at(request, 4)
                ? "touch tidy $SEEN/tidying; until [ -e $SEEN/go ]; do sleep 0.05; done"
                : "touch half $SEEN/dawdling; tail -f half");
    });
    variables.erase("ANTHROPIC_API_KEY");
    variables["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy";
    set_clock("2036-10-25T20:00:00Z");

    begin({"--backend", "claude", "-p", "2", "--max-retries", "1", "--cost-cap", "0.2"});
    ASSERT_TRUE(eventually([&] {
        return outcomes(json({"tonight", "status"})) == Words{"waiting",     "waiting",
                                                              "not_started", "not_started",
                                                              "not_started", "not_started"};
    })) << events();
    has_reset = true;
    set_clock("2036-10-26T03:01:00Z");
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/tidying"); })) << events();
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/dawdling"); })) << events();
    set_clock("2036-10-26T05:51:00Z");
    ASSERT_TRUE(comes("withdrawn")) << events();
    write(home / ".cache/go", "");
    ASSERT_TRUE(eventually([&] {
        return has(".git/refs/heads/squads/" + id_) &&
               json({"tonight", "status"})["goals"][3]["commits"] == 1;
    })) << events();
    set_clock("2036-10-26T06:00:00Z");
    const Json report = morning();

    EXPECT_EQ(report["ending"], "stop_time");
    EXPECT_EQ(report["stopAt"], instant("2036-10-26T06:00:00Z"));
    EXPECT_THAT(outcomes(report), ElementsAre("reached", "failed", "failed", "unfinished",
                                              "unfinished", "not_started"));
    EXPECT_EQ(task_of(report, "goal2.round1.dev")["errorCode"], "crash");
    EXPECT_EQ(task_of(report, "goal3.round1.dev")["errorCode"], "task_budget");
    EXPECT_EQ(report["goals"][3]["said"], "Wrapped up.");
    EXPECT_EQ(cost_of(report), server.bill());
    EXPECT_LE(server.bill(), to_micros(0.2));
    EXPECT_EQ(git("diff --name-only main squads/" + id_), "made.txt\ntidy");
    EXPECT_THAT(squads({"diff", id_, "goal5.round1.dev"}).out, HasSubstr("half"));
    EXPECT_THAT(seen("mailed"),
                AllOf(HasSubstr("Began Sat 22:00 CEST; ended Sun 07:00 CET"),
                      HasSubstr("Sun 04:01 CET: goal1.round1.dev on claude, after quota")));
}

TEST_F(Tonight, ARealNightInTheSandboxOutlivesItsTerminalAndAKillWithinItsCap) {
    squad({"P0: Make", "P1: Runaway"});
    check("true");
    std::atomic<bool> resumed = false;
    const ModelServer server(*this, [&](const ModelRequest& request) {
        return is_at(request, 1) ? make_file(request, "uname > made.txt")
                                 : run_command(resumed ? "echo again" : "tail -f made.txt");
    });
    const std::string socket = root / "tmux";
    ASSERT_EQ(
        spawn(
            {"tmux", "-S", socket, "new-session", "-d", "sh", "-c",
             R"("$0" tonight eng --backend claude -p 1 --cost-cap 0.08 --json > "$SEEN/outset"; touch "$SEEN/begun"; sleep 100)",
             program})
            .wait()
            .exit,
        0);
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/begun"); }));
    id_ = text_of(parse_json(seen("outset"))["id"]);
    ASSERT_EQ(spawn({"tmux", "-S", socket, "kill-server"}).wait().exit, 0);

    ASSERT_TRUE(comes("tail -f made.txt")) << events();
    ASSERT_TRUE(eventually([&] { return cost_of(json({"tonight", "status"})) == server.bill(); }));
    kill_runner();
    EXPECT_THAT(outcomes(json({"tonight", "report"})), ElementsAre("reached", "unfinished"));
    resumed = true;
    ASSERT_EQ(squads({"resume", id_, "--detach"}).exit, 0);
    const Json report = morning();

    EXPECT_EQ(report["ending"], "cost_cap");
    EXPECT_EQ(cost_of(report), server.bill());
    EXPECT_LE(server.bill(), to_micros(0.08));
    EXPECT_EQ(task_of(report, "goal1.round1.dev")["attempts"], 1);
    EXPECT_EQ(git("show squads/" + id_ + ":made.txt"), "Linux");
    EXPECT_THAT(events(), HasSubstr("(in bubblewrap)"));
    EXPECT_THAT(seen("notes"), HasSubstr("ended at a cost cap"));
}

// Only someone who is attached is asked. They may have walked away.
TEST_F(Tonight, AQuestionCallsForAPerson) {
    squad({"Make"});
    const ModelServer server(*this, [](const auto&) { return run_command("perl -e 1"); });
    begin({"--backend", "claude"});
    const std::string socket = root / "tmux";
    spawn({"tmux", "-S", socket, "new-session", "-d", program, "attach", id_}).wait();

    EXPECT_TRUE(eventually([&] { return !seen("notes").empty(); })) << events();

    EXPECT_THAT(seen("notes"), HasSubstr("needed dev asks to use Bash: perl -e 1"));
    squads({"tonight", "stop"});
    spawn({"tmux", "-S", socket, "kill-server"}).wait();
    morning();
}

}  // namespace
}  // namespace squads::testing
