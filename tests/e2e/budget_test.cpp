// Caps, with the real Claude Code and a model that never stops calling tools.
#include <thread>

#include "support/fixture.hpp"

namespace squads::testing {

class Budget : public ScratchTest {
protected:
    const Micros call = ModelServer::price("claude-sonnet");

    static ModelReply run_away(const ModelRequest&) { return run_command("ls"); }

    void agents(int count, const Json& settings = Json::object()) {
        Json steps;
        for (int number = 0; number < count; ++number) {
            steps.push_back({{"name", fmt::format("a{}", number)}, {"prompt", "go"}});
            steps.back().update(settings);
        }
        recipe(steps);
    }

    Json expect_stop(const Words& arguments, const ModelServer& server, Micros cap, int streams) {
        const Json run = json(arguments);
        EXPECT_EQ(run["status"], "failed");
        EXPECT_GE(server.bill(), cap);
        EXPECT_LT(server.bill(), cap + streams * call);
        EXPECT_EQ(cost_of(run), server.bill());
        EXPECT_THAT(processes(), IsEmpty());
        return run;
    }
};

TEST_F(Budget, StopsOneAgentWithinOneCall) {
    agents(1);
    const ModelServer server(*this, run_away);
    const Json run = expect_stop({"run", "r.json", "--budget", "0.05"}, server, 50'000, 1);
    EXPECT_EQ(task_of(run, "a0")["errorCode"], "budget");
}

TEST_F(Budget, IsSharedByAgentsThatRunAtOnce) {
    agents(3);
    const ModelServer server(*this, run_away);
    expect_stop({"run", "r.json", "--budget", "0.15"}, server, 150'000, 3);
}

TEST_F(Budget, CountsSubagents) {
    agents(1);
    const ModelServer server(*this, [](const ModelRequest& request) {
        if (request.mentions("SUBTASK") || request.turn > 0) {
            return run_away(request);
        }
        const Json subagent{{"description", "help"},
                            {"prompt", "SUBTASK"},
                            {"subagent_type", "general-purpose"},
                            {"run_in_background", true}};
        return ModelReply{.tools = {4, {"Agent", subagent}}};
    });
    expect_stop({"run", "r.json", "--budget", "0.1"}, server, 100'000, 4);
    EXPECT_GT(
        std::ranges::count_if(server.requests(),
                              [](const auto& request) { return request.mentions("SUBTASK"); }),
        20);
}

TEST_F(Budget, HoldsWhenAStopHookSendsTheModelBackToWork) {
    agents(1);
    write(
        ".claude/settings.json",
        R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo again >&2; exit 2"}]}]}})");
    const ModelServer server(*this, [](const auto&) { return say("done"); });
    const Json run = json({"run", "r.json", "--budget", "0.01"});
    EXPECT_EQ(server.bill(), 3 * call);
    EXPECT_EQ(cost_of(run), server.bill());
}

// No hook comes before such a call, so it may be on its way by the time that it is interrupted.
TEST_F(Budget, InterruptsCallsThatClaudeCodeBeginsByItself) {
    agents(1);
    const ModelServer server(*this, [](const auto&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        return ModelReply{.text = "and", .stop_reason = "max_tokens"};
    });
    EXPECT_EQ(task_of(json({"run", "r.json", "--budget", "0.001"}), "a0")["errorCode"], "budget");
    EXPECT_LE(server.requests().size(), 2);
}

TEST_F(Budget, CountsEveryRetry) {
    agents(1);
    int requests = 0;
    const ModelServer server(*this, [&](const ModelRequest& request) {
        return ++requests % 5 == 0 ? http_error(500, "api_error") : run_away(request);
    });
    variables["CLAUDE_CODE_MAX_RETRIES"] = "0";
    const Json run =
        expect_stop({"run", "r.json", "--budget", "0.04", "--retry", "9"}, server, 40'000, 1);
    EXPECT_EQ(task_of(run, "a0")["attempts"], 3);
}

TEST_F(Budget, AStepWithNoCapGetsFiftyCents) {
    agents(1);
    const ModelServer server(*this, run_away);
    const Json run = expect_stop({"run", "r.json"}, server, 500'000, 1);
    EXPECT_EQ(task_of(run, "a0")["errorCode"], "task_budget");
}

TEST_F(Budget, ARunStoppedAtAStepsCapResumesWithAHigherTotalAndKeepsItsWork) {
    agents(1, {{"maxBudgetUsd", 0.01}});
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn < 8 ? run_command("echo step >> work") : say("done");
    });
    expect_stop({"run", "r.json"}, server, 10'000, 1);
    EXPECT_THAT(squads({"runs", "show"}).out, HasSubstr("--budget 1"));
    const Result unchanged = squads({"resume"});
    EXPECT_EQ(unchanged.exit, 2);
    EXPECT_THAT(unchanged.err, HasSubstr("--budget"));

    expect_stop({"resume", "--budget", "0.02"}, server, 20'000, 1);
    const Json run = json({"resume", "--budget", "1"});

    EXPECT_EQ(run["status"], "completed");
    EXPECT_EQ(cost_of(run), server.bill());
    EXPECT_LE(server.requests().size(), 9);
    EXPECT_THAT(read("work"), HasSubstr("step\nstep\nstep\nstep\n"));
}

TEST_F(Budget, AnAnswerThatCrossesTheCapIsKeptAndNothingMoreStarts) {
    recipe({{{"name", "a"}, {"prompt", "go"}},
            {{"name", "b"}, {"prompt", "go"}, {"dependsOn", {"a"}}}});
    const ModelServer server(*this, [](const auto&) { return say("paid for"); });
    const Json run = expect_stop({"run", "r.json", "--budget", "0.001"}, server, 1'000, 1);
    EXPECT_EQ(read(task_of(run, "a")["artifactPath"]), "paid for");
    EXPECT_EQ(task_of(run, "b")["attempts"], 0);
}

TEST_F(Budget, AnUnpricedModelCountsAtTheDearestRatesUntilTheUserPricesIt) {
    agents(1, {{"model", "brand-new"}});
    const ModelServer server(*this, [](const auto&) { return say("ok"); });
    const Json guessed = json({"run", "r.json"});
    EXPECT_EQ(cost_of(guessed), 15'000 + 3'750 + 4'500 + 7'500);
    EXPECT_EQ(guessed["costEstimated"], true);

    write(home / ".squad/prices.json",
          R"({"models": {"brand-new": {"rates": {"input": 1, "output": 2}}}})");
    const Json priced = json({"run", "r.json"});
    EXPECT_EQ(cost_of(priced), 4'200 + 200);
    EXPECT_EQ(priced["costEstimated"], false);

    write(home / ".squad/prices.json", R"({"models": {"brand-new": {"rate": {"input": 1}}}})");
    EXPECT_THAT(squads({"run", "r.json"}).err, HasSubstr("'brand-new' needs 'rates'"));
}

}  // namespace squads::testing
