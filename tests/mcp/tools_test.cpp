// The tools of the user's assistant, and those of an agent, on live teams.
#include "team.hpp"

namespace squads::testing {

TEST_F(McpTeam, SquadReturnsWhileItsTasksRunAndStatusFollowsThem) {
    agent("api", "await go; echo api > api.txt");
    ASSERT_THAT(call("squad", two_tasks), works("Started"));
    ASSERT_TRUE(comes_to("- api [running] Write the API"));
    EXPECT_THAT(call("squad_status"), AllOf(works("- manual [blocked]"), works("[on task api]")));
    release("go");
    ASSERT_TRUE(comes_to("- manual [completed]"));
    EXPECT_THAT(call("squad_status", {{"task", "api"}}), works("result of api"));
    EXPECT_THAT(call("squad_status", {{"task", "apo"}}), is_refused("Did you mean 'api'"));
}

TEST_F(McpTeam, SquadCanLowerTheConfiguredBudgetButNotRaiseIt) {
    write(".squad/config.yaml", "team: {budget: 3}\n");
    Json request = two_tasks;
    request["budget"] = 3.01;
    EXPECT_THAT(call("squad", request), is_refused("above the configured $3.00"));
    EXPECT_THAT(json({"runs"})["runs"], IsEmpty());
    request["budget"] = 2;
    EXPECT_THAT(call("squad", request), works());
    EXPECT_THAT(call("squad_status"), works("of $2.00"));
}

TEST_F(McpTeam, APlanWithACycleIsRefused) {
    Json request = two_tasks;
    request["tasks"][0]["depends"] = Words{"manual"};
    EXPECT_THAT(call("squad", request), is_refused("cycle"));
}

TEST_F(McpTeam, APlanToConfirmWaitsAsAQuestion) {
    Json request = two_tasks;
    request["confirm"] = true;
    ASSERT_THAT(call("squad", request), works("approval"));
    ASSERT_TRUE(comes_to("waits for the user's answer"));
    EXPECT_THAT(modify("resume"), works("no paused task"));
    EXPECT_EQ(seen("prompts"), "");
    EXPECT_THAT(modify("approve"), works("Approved"));
    EXPECT_TRUE(comes_to("- manual [completed]"));
}

TEST_F(McpTeam, AStepOfARecipeCanBeSteeredAndDenied) {
    recipe({agent("ship", "", {{"approval", true}})});
    squads({"run", "r.json", "go", "--detach"});
    ASSERT_TRUE(comes_to("ship waits for the user's answer"));
    EXPECT_THAT(call("squad_message", {{"to", "ship"}, {"message", "gently"}}), works());
    EXPECT_THAT(modify("deny"), works("Denied"));
    EXPECT_TRUE(comes_to("- ship [failed]"));
}

TEST_F(McpTeam, ModifyChangesTheBoardAndTheTeam) {
    start_busy_team();
    ASSERT_THAT(modify("add_task", {{"text", "Later"}, {"name", "b"}, {"dependsOn", {"slow"}}}),
                works());
    EXPECT_THAT(modify("cancel_task", {{"task", "slow"}}), is_refused("b"));
    EXPECT_THAT(modify("assign", {{"task", "b"}, {"name", "bob"}}), is_refused("bob"));
    EXPECT_THAT(modify("spawn", {{"name", "bob"}, {"options", {"worktree"}}}), works());
    EXPECT_THAT(modify("assign", {{"task", "b"}, {"name", "bob"}}), works());
    EXPECT_THAT(modify("pause_task", {{"task", "b"}}), works());
    EXPECT_TRUE(comes_to("- b [paused] Later; owner: bob"));
    EXPECT_THAT(modify("resume_task", {{"task", "b"}}), works());

    EXPECT_THAT(modify("pause"), works("Paused 2 tasks"));
    EXPECT_TRUE(comes_to("- slow [paused]"));
    EXPECT_THAT(modify("resume"), works("Resumed 2 tasks"));
    EXPECT_TRUE(comes_to("- slow [running]"));
    EXPECT_THAT(modify("cancel"), works("is stopping"));
    EXPECT_TRUE(comes_to("[cancelled] $"));
    EXPECT_THAT(modify("resume"), works("Resumed"));
    EXPECT_TRUE(comes_to("- slow [running]"));

    EXPECT_THAT(modify("cancel_task", {{"task", "b"}}), works());
    EXPECT_THAT(modify("shutdown"), works());
    release("go");
    EXPECT_TRUE(comes_to("[completed] $"));
}

TEST_F(McpTeam, AMessageReachesTheTeammatesPrompt) {
    ASSERT_THAT(modify("spawn", {{"name", "alice"}}), works());
    EXPECT_THAT(call("squad_message", {{"to", "alise"}, {"message", "hi"}}), is_refused("alice"));
    EXPECT_THAT(call("squad_message", {{"to", "alice"}, {"message", "use argon2"}}), works());
    EXPECT_THAT(call("squad_message", {{"message", "the API is frozen"}}), works());
    EXPECT_TRUE(eventually([&] { return seen("prompts").find("frozen") != std::string::npos; }));
    EXPECT_THAT(seen("prompts"), HasSubstr("use argon2"));
}

TEST_F(McpTeam, AMessageFindsTheRunThatHasItsRecipient) {
    start_busy_team();
    const std::string team = json({"runs"})["runs"][0]["id"];
    recipe({agent("ship", "", {{"approval", true}})});
    squads({"run", "r.json", "go", "--detach"});
    ASSERT_TRUE(comes_to("Also: Team " + team));
    EXPECT_THAT(call("squad_message", {{"to", "alice"}, {"message", "use argon2"}}), works());
    EXPECT_THAT(call("squad_message", {{"to", "ship"}, {"message", "x"}, {"run", team}}),
                is_refused("ship"));
    EXPECT_THAT(call("squad_status", {{"run", team}}), works("use argon2"));
}

TEST_F(McpTeam, AnAgentHasItsOwnToolsAndActsOnlyAsItself) {
    const Words lines{
        rpc("tools/list"),
        tool_call("board_list"),
        tool_call("board_add", {{"text", "Test the gears"}, {"dependsOn", {"work"}}}),
        tool_call("board_show", {{"task", "work"}}),
        tool_call("mail_send", {{"to", "lead"}, {"message", "Which gears?"}}),
        tool_call("mail_read"),
        tool_call("knowledge_share", {{"kind", "decision"}, {"text", "Gears are brass"}}),
        tool_call("knowledge_read"),
        tool_call("memory_learn", {{"text", "Zebras need UTC"}}),
        tool_call("memory_search", {{"query", "zebras"}}),
        tool_call("mail_send", {{"to", "lead"}, {"message", "x"}, {"from", "bob"}}),
        tool_call("mail_send", {{"to", "nobody"}, {"message", "x"}}),
        tool_call("squad_modify", {{"action", "approve"}}),
        "{\xff",
        rpc("ping")};
    write(home / "frames", fmt::format("{}\n", fmt::join(lines, "\n")));
    agent("work", R"(squads mcp < "$HOME/frames" > "$SEEN/answers")");
    ASSERT_THAT(modify("spawn", {{"name", "alice"}}), works());
    ASSERT_THAT(modify("add_task", {{"name", "work"}, {"text", "Polish the gears"}}), works());
    ASSERT_TRUE(comes_to("[completed] Test the gears"));

    std::vector<Json> answers = frames_in(seen("answers"));
    ASSERT_EQ(answers.size(), lines.size());
    EXPECT_THAT(tool_names(answers[0]["result"]),
                ElementsAre("board_list", "board_show", "board_add", "mail_send", "mail_read",
                            "knowledge_share", "knowledge_read", "memory_search", "memory_learn"));
    EXPECT_THAT(said_in(answers[1]), AllOf(works("You are alice"), works("- work [running]")));
    EXPECT_THAT(said_in(answers[3]), works("Instructions:\n    Polish the gears"));
    EXPECT_THAT(said_in(answers[5]), works("From alice to lead"));
    EXPECT_THAT(said_in(answers[7]), works("A decision of alice:\n    Gears are brass"));
    EXPECT_THAT(said_in(answers[9]), works("need UTC"));
    EXPECT_THAT(said_in(answers[10]), is_refused("no argument 'from'"));
    EXPECT_THAT(said_in(answers[11]), is_refused("nobody"));
    EXPECT_THAT(said_in(answers[12]), is_refused("no tool 'squad_modify'"));
    EXPECT_EQ(answers[13]["error"]["code"], -32700);
    EXPECT_EQ(answers[14]["result"], Json::object());

    EXPECT_THAT(seen("prompts"), HasSubstr("Gears are brass"));
    EXPECT_THAT(call("squad_status"), works("Which gears?"));
    EXPECT_THAT(squads({"memory", "query", "zebras"}).out, HasSubstr("need UTC"));
}

TEST_F(McpTeam, AnAgentsFloodAndItsHugeLineAreAllAnswered) {
    Words lines(2000, rpc("tools/list"));
    lines[1000] = std::string(9 << 20, 'x');
    write(home / "frames", fmt::format("{}\n", fmt::join(lines, "\n")));
    agent("1", R"(squads mcp --socket "$SQUADS_SOCKET" < "$HOME/frames" > "$SEEN/answers")");
    ASSERT_THAT(modify("spawn", {{"name", "alice"}}), works());
    ASSERT_THAT(modify("add_task", {{"text", "Ask a lot"}}), works());
    ASSERT_TRUE(comes_to("- 1 [completed]"));
    const std::string answers = seen("answers");
    EXPECT_EQ(std::ranges::count(answers, '\n'), lines.size());
    EXPECT_NE(answers.find("longer than the limit"), std::string::npos);
}

TEST_F(McpTeam, TheHooksAndTheWidgetShowATeamWhileItRuns) {
    EXPECT_EQ(squads({"hook", "status-line"}).out + squads({"hook", "prompt"}).out, "");
    Child widget = spawn({"sh", "-c", R"({ until [ -e "$SEEN/end" ]; do sleep 0.05; done; } |
                                         squads hook widget)"});
    const auto widget_shows = [&](const std::string& text) {
        return eventually([&] { return widget.output_so_far().find(text) != std::string::npos; });
    };
    ASSERT_TRUE(widget_shows(R"("lines":[])"));
    start_busy_team();
    EXPECT_TRUE(widget_shows("running   slow (alice) Polish the gears"));
    EXPECT_THAT(squads({"hook", "status-line"}).out, HasSubstr("0/1 $0"));
    EXPECT_THAT(squads({"hook", "session-start", "cursor"}).out, HasSubstr("alice"));
    Json context = squads({"hook", "prompt", "gemini"}).json()["hookSpecificOutput"];
    EXPECT_EQ(context["hookEventName"], "BeforeAgent");
    EXPECT_THAT(text_of(context["additionalContext"]), HasSubstr("alice"));

    modify("shutdown");
    release("go");
    EXPECT_TRUE(widget_shows("has ended as completed"));
    release("end");
    EXPECT_EQ(widget.wait().exit, 0);
}

}  // namespace squads::testing
