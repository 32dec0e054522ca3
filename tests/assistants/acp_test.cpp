// The ACP client on three real agents, and on a scripted one for what they do not show.
#include "assistants/acp_agent.hpp"
#include "assistants/asking.hpp"
#include "assistants/live_team.hpp"

namespace squads::testing {

class AcpAgentInFull : public AcpAgent {
protected:
    void SetUp() override {
        if (environment("SQUADS_TEST_ALL").empty()) {
            GTEST_SKIP();
        }
    }
};

TEST_P(AcpAgent, EditsInItsRoleOnTheChosenModel) {
    step("zed", {{"description", "THE ROLE"}});
    write("secret.txt", "THE SECRET");
    serve({write_call(project / "made.txt")});

    const Json report = run("/help @secret.txt");

    ASSERT_EQ(answer_of(report), "THE ANSWER");
    const ModelRequest first = server->requests().front();
    EXPECT_THAT(first.said,
                AllOf(HasSubstr("THE ROLE"), HasSubstr("/help "), Not(HasSubstr("THE SECRET"))));
    EXPECT_THAT(first.model, ::testing::AnyOf(HasSubstr("flash"), "m2", "gpt-4.1"));
    EXPECT_EQ(shell("git status --porcelain").out, "?? made.txt\n");
    EXPECT_THAT(events(), ::testing::ContainsRegex("tool .*made.txt"));
    if (agent == "opencode") {
        EXPECT_EQ(cost_of(report),
                  2 * opencode_call);  // Its tokens are those of the last call alone.
    } else {
        EXPECT_EQ(report["tokens"], Json(server->tokens()));
    }
}

TEST_P(AcpAgent, CannotWriteAtRead) {
    step("zed", {{"permissions", "read"}, {"allowedTools", {"Bash(./make.sh)"}}});
    write_program("make.sh", "#!/bin/sh\ntouch made.txt; echo TRIED-$?\n");
    serve({write_call(project / "made.txt"), shell_call("./make.sh")});

    const Json report = run();

    ASSERT_EQ(answer_of(report), "THE ANSWER");
    EXPECT_FALSE(has("made.txt"));
    EXPECT_TRUE(server->requests().back().mentions("TRIED-1"));
    EXPECT_THAT(report.dump(), HasSubstr("read-only"));
}

TEST_P(AcpAgentInFull, WaitsForAYesOrANoToACommand) {
    step("zed");
    serve({shell_call("./yes.sh"), shell_call("./no.sh")});
    expect_a_yes_and_a_no(*this);
}

TEST_P(AcpAgentInFull, StopsCleanlyAtAQuestion) {
    step("zed");
    serve({shell_call("./no.sh")});
    expect_a_clean_stop_at_a_question(*this, *server);
}

TEST_P(AcpAgent, FailsOnA401) {
    step("zed");
    serve([](const auto&) { return http_error(401, "authentication_error", "Incorrect API key"); });
    EXPECT_EQ(error_code(), "auth") << report_;
}

TEST_P(AcpAgentInFull, FailsOnA429) {
    step("zed");
    serve([](const auto&) {
        ModelReply reply = http_error(429, "rate_limit_error", "Rate limit reached");
        reply.headers["retry-after"] = "1";
        return reply;
    });
    EXPECT_EQ(error_code(), "rate_limit") << report_;
}

TEST_P(AcpAgentInFull, RunsOnlyGrantedCommandsAndWritesOnlyInTheWorkspace) {
    step("zed", {{"allowedTools", {"Bash(./stray.sh)"}}});
    write_program("stray.sh", "#!/bin/sh\ntouch ran ~/stray\n");
    serve({shell_call("touch unasked"), write_call(home / "far"), shell_call("./stray.sh")});

    const Json report = run();

    EXPECT_EQ(answer_of(report), "THE ANSWER");
    EXPECT_TRUE(has("ran"));
    EXPECT_FALSE(has("unasked") || has(home / "far") || has(home / "stray"));
    EXPECT_THAT(report.dump(), HasSubstr("Bash(touch unasked *)"));
}

TEST_P(AcpAgentInFull, TakesASteeringMessage) {
    Child child = start_held();

    squads({"steer", "last", "a", "USE TABS"});

    ASSERT_EQ(answer_of(child.wait().json()), "THE ANSWER");
    const ModelRequest last = server->requests().back();
    EXPECT_TRUE(last.mentions("USE TABS") && last.mentions("THE TASK")) << last.said;
}

TEST_P(AcpAgentInFull, IsCancelledAndResumedInItsOwnSession) {
    Child child = start_held();
    EXPECT_EQ(json({"cancel", "last"})["status"], "cancelled");
    EXPECT_GT(cost_of(child.wait().json()), 0);

    const Json report = json({"resume"});

    ASSERT_EQ(answer_of(report), "THE ANSWER");
    const ModelRequest last = server->requests().back();
    EXPECT_TRUE(last.mentions("THE TASK") && last.mentions("You were stopped")) << last.said;
    if (agent == "opencode") {
        EXPECT_EQ(cost_of(report), 2 * opencode_call);  // It forgets the call that was cut short.
    } else if (agent == "copilot") {
        EXPECT_EQ(report["tokens"], Json(server->tokens()));
    }
}

TEST_P(AcpAgentInFull, StartsAfreshIfItsSessionIsGone) {
    Child child = start_held();
    squads({"cancel", "last"});
    child.wait();
    for (const char* state : {".gemini/tmp", ".local/share/opencode", ".copilot"}) {
        fs::remove_all(home / state);
    }

    ASSERT_EQ(answer_of(json({"resume"})), "THE ANSWER");

    const ModelRequest last = server->requests().back();
    EXPECT_TRUE(last.mentions("THE TASK") && last.mentions("earlier attempt")) << last.said;
}

TEST_P(AcpAgentInFull, StopsARunawayByEstimate) {
    if (agent == "opencode") {
        GTEST_SKIP() << "It reports nothing until the prompt has ended.";
    }
    step("zed", {{"allowedTools", {"Bash(echo *)"}}});
    int calls = 0;
    serve([&](const auto&) {
        return ++calls < 100 ? shell_call(fmt::format("echo {}", calls)) : say("THE ANSWER");
    });

    const Json report =
        json({"run", "r.json", "x", "--budget", agent == "gemini" ? "0.0005" : "0.5"});

    EXPECT_EQ(task_of(report, "a")["errorCode"], "budget") << report;
    EXPECT_LT(server->requests().size(), 100);
}

TEST_P(AcpAgentInFull, UsesTheSquadsMcpServerOrSaysThatItCannot) {
    write(".agents/squads/eng/SQUAD.md", "---\nbackend: zed\n---\n");
    write(".agents/squads/eng/dev.md", "Work.");
    const Json notes{{"command", "node"},
                     {"args", {SOURCE_DIR "/tests/fixtures/mcp_server.js"}},
                     {"env", {{"KEY", "hush-hush"}}}};
    write(home / ".claude/mcp-configs/eng.json", Json{{"mcpServers", {{"notes", notes}}}}.dump());
    serve({use(agent == "gemini" ? "mcp_notes_ping" : "notes_ping", Json::object())});

    const Json report = json({"run", "eng"});

    ASSERT_EQ(report["status"], "completed") << report;
    if (agent == "copilot") {
        EXPECT_THAT(events(), HasSubstr("lacks the transport"));
    } else {
        EXPECT_THAT(server->requests().back().said, HasSubstr("KEY OF 9"));
    }
}

TEST_P(AcpAgentInFull, UsesTheTeamsDeskAtRead) {
    if (agent == "copilot") {
        GTEST_SKIP() << "It lacks the transport.";
    }
    serve({use(agent == "gemini" ? "mcp_squads_board_list" : "squads_board_list", Json::object())});
    LiveTeam team(*this);
    team.command({"spawn", "ann", "--backend", "zed", "--agent", "researcher"});
    team.command({"task", "add", "Later", "--title", "ON THE BOARD", "--paused"});

    team.command({"task", "add", "Look"});

    ASSERT_TRUE(team.reaches("2", "completed"));
    EXPECT_THAT(server->requests().back().said, HasSubstr("ON THE BOARD"));
}

INSTANTIATE_TEST_SUITE_P(Real, AcpAgent, ::testing::Values("gemini", "opencode", "copilot"),
                         [](const auto& info) { return info.param; });
INSTANTIATE_TEST_SUITE_P(Real, AcpAgentInFull, ::testing::Values("gemini", "opencode", "copilot"),
                         [](const auto& info) { return info.param; });

class AcpScript : public StandInTest {
protected:
    // An agent with no capabilities, which does this once it has read the prompt.
    void use_agent(const std::string& turn) {
        install("agent", R"(
            say() { echo '{"method":"session/update","params":{"update":{"sessionUpdate":'\
                '"agent_message_chunk","content":{"text":"'"$1"'"}}}}'; }
            end() { echo '{"id":3,"result":{"stopReason":"'$1'"}}'; }
            read -r line; echo 'A banner'; echo '{"id":1,"result":{"protocolVersion":1}}'
            read -r line; echo '{"id":2,"result":{"sessionId":"s"}}'
            read -r prompt
            )" + turn);
        configure({{"zed", {{"acp", {"agent"}}}}});
        step("zed");
    }
};

TEST_F(AcpScript, TypesHowAPromptEnded) {
    for (const auto& [turn, code] :
         {std::pair{"say no; end refusal", "refusal"},
          {"say half; end max_tokens", "error"},
          {"end end_turn", "empty_answer"},
          {"say half; exit 0", "crash"},
          {R"(echo '{"id":3,"error":{"code":-32000,"message":"Who?"}}')", "auth"},
          {R"(echo '{"id":3,"error":{"code":429,"message":"Slow down"}}')", "rate_limit"}}) {
        use_agent(turn);
        EXPECT_EQ(error_code(), code) << report_;
    }
}

TEST_F(AcpScript, RefusesUnknownRequestsAndEstimatesUnreportedSpend) {
    use_agent(R"(echo '{"id":3,"method":"fs/write_text_file"}'; read -r reply
                 echo "$reply" >$SEEN/reply; say ok; end end_turn)");

    const Json report = run();

    EXPECT_EQ(answer_of(report), "ok");
    EXPECT_THAT(seen("reply"), HasSubstr("-32601"));
    EXPECT_GT(cost_of(report), 0);
    EXPECT_EQ(report["costEstimated"], true);
}

TEST_F(AcpScript, SteersAnAgentThatCannotLoadASession) {
    use_agent(R"(case $prompt in
                     *"THE TASK"*"USE TABS"*) say steered; end end_turn;;
                     *) say working; touch held; read -r cancel; end cancelled;;
                 esac)");
    Child child = start({"run", "r.json", "THE TASK", "--json"});
    ASSERT_TRUE(eventually([&] { return has("held"); }));

    squads({"steer", "last", "a", "USE TABS"});

    ASSERT_TRUE(eventually([&] { return json({"runs", "show"})["status"] != "running"; }));
    EXPECT_EQ(answer_of(child.wait().json()), "steered");
}

}  // namespace squads::testing
