// `squads mcp` as JSON-RPC, and its tools that need no team.
#include "client.hpp"

namespace squads::testing {

class McpProtocol : public ScratchTest {
protected:
    Json ask(const std::string& line) { return converse(*this, {line}).at(0); }

    std::string call(const std::string& tool, const Json& arguments = Json::object()) {
        return said_in(ask(tool_call(tool, arguments)));
    }

    const std::string ping = R"({"jsonrpc": "2.0", "id": "p", "method": "ping"})";
    const Json pong = parse_json(R"({"jsonrpc": "2.0", "id": "p", "result": {}})");
    const std::string notice = R"({"jsonrpc": "2.0", "method": "notifications/initialized"})";
};

TEST_F(McpProtocol, TheClientsVersionIsTakenIfKnownElseTheNewest) {
    for (const auto& [wanted, agreed] : std::map<std::string, std::string>{
             {"2024-11-05", "2024-11-05"}, {"2025-06-18", "2025-06-18"}, {"1.0", "2025-11-25"}}) {
        const Json result = ask(rpc("initialize", {{"protocolVersion", wanted}}))["result"];
        EXPECT_EQ(result["protocolVersion"], agreed);
        EXPECT_EQ(result["serverInfo"]["name"], "squads");
        EXPECT_TRUE(result["capabilities"].contains("tools"));
    }
}

TEST_F(McpProtocol, NotificationsResponsesAndBlankLinesGetNoAnswer) {
    Json silent_call = parse_json(tool_call("memory_learn", {{"text", "Nobody asked"}}));
    silent_call.erase("id");
    EXPECT_THAT(converse(*this, {notice, "", " \r", "[" + notice + "]", silent_call.dump(),
                                 R"({"jsonrpc": "2.0", "id": null, "error": {}})", ping + "\r"}),
                ElementsAre(pong));
    EXPECT_FALSE(has(".agents"));
}

TEST_F(McpProtocol, ABatchGetsOneListOfAnswers) {
    const Json answers = ask(fmt::format("[{}, {}, 7, {}]", ping, notice,
                                         rpc("initialize", {{"protocolVersion", "2025-03-26"}})));
    ASSERT_EQ(answers.size(), 3);
    EXPECT_EQ(answers[0], pong);
    EXPECT_EQ(answers[1]["error"]["code"], -32600);
    EXPECT_EQ(answers[2]["error"]["code"], -32600);
}

TEST_F(McpProtocol, EachBadFrameIsExplainedAndTheNextIsAnswered) {
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"{\"jsonrpc\": ", -32700, "not JSON"},
        {"Content-Length: 2", -32700, "not JSON"},
        {ping + std::string(1, '\0') + "x", -32700, "not JSON"},
        {"\"\xff\"", -32700, "not UTF-8, at byte 2"},
        {"1e999", -32700, "too large"},
        {std::string(20 << 20, ' ') + ping, -32600, "limit of 8.0 MiB"},
        {std::string(100'000, '[') + std::string(100'000, ']'), -32600, "nested"},
        {"[]", -32600, "batch"},
        {"null", -32600, "object"},
        {R"({"id": 1, "method": "ping"})", -32600, "2.0"},
        {R"({"jsonrpc": "2.0", "id": null, "method": "ping"})", -32600, "id must be"},
        {R"({"jsonrpc": "2.0", "id": 1, "method": 1})", -32600, "method must be"},
        {rpc("resources/list"), -32601, "resources/list"},
        {rpc("ping", Json::array()), -32602, "params"},
        {rpc("initialize"), -32602, "protocolVersion"},
        {rpc("tools/list", {{"cursor", "x"}}), -32602, "cursor"},
        {tool_call("squad_stat"), -32602, "squad_status"},
        {tool_call("squad", "go"), -32602, "arguments"}};
    for (const auto& [line, code, cause] : cases) {
        std::vector<Json> frames = converse(*this, {line, ping});
        ASSERT_EQ(frames.size(), 2) << cause;
        EXPECT_EQ(frames[0]["error"]["code"], code) << cause;
        EXPECT_THAT(text_of(frames[0]["error"]["message"]), HasSubstr(cause));
        EXPECT_EQ(frames[1], pong);
    }
}

TEST_F(McpProtocol, AnyDamageToARequestLeavesTheServerAnsweringInJsonRpc) {
    const Words requests{rpc("initialize", {{"protocolVersion", "x"}}), "[" + rpc("ping") + "]",
                         tool_call("memory_search", {{"query", "a"}, {"limit", 3}}),
                         tool_call("goal_list", {{"all", true}})};
    const Words pieces{"{", "}", "[", "]", ",", "\"", "\\", "null", "1.5", "-", "\xc3", "é", ":"};
    Dice dice(1);
    Words lines;
    for (int round = 0; round < 3000; ++round) {
        std::string line = requests[dice.below(requests.size())];
        lines.push_back(line.replace(dice.below(line.size()), dice.below(6), dice.text(pieces, 2)));
        lines.push_back(ping);
    }
    int pongs = 0;
    for (const Json& frame : converse(*this, lines)) {
        const Json& response = frame.is_array() ? frame.at(0) : frame;
        ASSERT_EQ(response.at("jsonrpc"), "2.0");
        ASSERT_NE(response.contains("result"), response.contains("error"));
        pongs += frame == pong ? 1 : 0;
    }
    EXPECT_EQ(pongs, 3000);
}

TEST_F(McpProtocol, ArgumentsThatDoNotFitAreTheToolsError) {
    EXPECT_THAT(call("squad"), is_refused("'goal' is missing"));
    EXPECT_THAT(call("squad", {{"goal", 1}}), is_refused("'goal' must be a string"));
    EXPECT_THAT(call("squad", {{"goal", "g"}, {"budget", -1}}), is_refused("'budget' must be"));
    EXPECT_THAT(call("squad", {{"goal", "g"}, {"check", "make"}}),
                is_refused("no argument 'check'"));
    EXPECT_THAT(call("squad", parse_json(R"({"goal": "g", "tasks": [{"id": "a"}]})")),
                is_refused("'tasks[0].title' is missing"));
    EXPECT_THAT(call("squad_modify", {{"action", "aprove"}}), is_refused("Did you mean 'approve'"));
    EXPECT_THAT(call("squad_modify", {{"action", "assign"}}), is_refused("assign needs 'task'"));
    EXPECT_THAT(call("squad_modify", {{"action", "cancel"}, {"task", "1"}}),
                is_refused("cancel_task"));
    EXPECT_THAT(call("squad_status", {{"run", nullptr}}), works("no runs yet"));
}

TEST_F(McpProtocol, MemoryAndGoalsAreThoseOfTheCommandsAndWarningsStayOffStdout) {
    write(".agents/squads/eng/SQUAD.md", "## Goals\n- [ ] Tame the cache\n");
    variables["SQUAD_JSON"] = "1";
    EXPECT_THAT(call("memory_learn", {{"text", "Zebras need UTC"}, {"squad", "nobody"}}), works());
    EXPECT_THAT(squads({"memory", "query", "zebras"}).out, HasSubstr("Zebras need UTC"));
    EXPECT_THAT(call("memory_search", {{"query", "zebras"}}), works("need UTC"));

    EXPECT_THAT(call("goal_set", {{"squad", "eng"}, {"text", "Ship it"}}), works());
    EXPECT_THAT(call("goal_progress", {{"squad", "eng"}, {"index", 2}, {"text", "half"}}), works());
    EXPECT_THAT(call("goal_complete", {{"squad", "eng"}, {"index", 1}}), works());
    EXPECT_THAT(call("goal_complete", {{"squad", "eng"}, {"index", 9}}), is_refused("no goal 9"));
    EXPECT_THAT(call("goal_list"), AllOf(works("Ship it"), works("half"), Not(HasSubstr("Tame"))));
    EXPECT_THAT(read(".agents/squads/eng/SQUAD.md"), HasSubstr("- [x] Tame the cache"));
}

TEST_F(McpProtocol, WhatARunStartsGetsNoToolsEvenWithACleanEnvironment) {
    write("frames", rpc("tools/list") + "\n" + tool_call("squad", {{"goal", "more"}}));
    recipe(
        {{{"name", "a"},
          {"run", fmt::format(R"(env -i HOME="$HOME" {} mcp < frames)", shell_quote(program))}}});
    const std::vector<Json> frames =
        frames_in(read(text_of(task_of(json({"run", "r.json", "go"}), "a")["artifactPath"])));
    ASSERT_EQ(frames.size(), 2);
    EXPECT_THAT(tool_names(frames[0]["result"]), IsEmpty());
    EXPECT_THAT(said_in(frames[1]), is_refused("An agent of a run"));
}

TEST_F(McpProtocol, ASocketWithNoRunnerIsAnError) {
    const Result result = squads({"mcp", "--socket", root / "gone.socket"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("no runner is listening"));
}

}  // namespace squads::testing
