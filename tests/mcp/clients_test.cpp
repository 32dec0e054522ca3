// Real programs as clients, set up by `squads install`, against the scripted model server.
#include "assistants/profile.hpp"
#include "team.hpp"

namespace squads::testing {

TEST_F(McpTeam, TheOfficialSdkClientRunsASquad) {
    install_assistant(*this, "node");
    variables["NODE_PATH"] = ASSISTANTS_DIR "/node_modules";
    const Result result = shell("timeout 60 node " SOURCE_DIR "/tests/mcp/sdk_client.cjs " +
                                shell_quote(two_tasks.dump()));
    ASSERT_EQ(result.exit, 0) << result.err;
    Json seen = result.json();
    EXPECT_THAT(
        tool_names(seen),
        ElementsAre("squad", "squad_status", "squad_message", "squad_modify", "goal_list",
                    "goal_set", "goal_progress", "goal_complete", "memory_search", "memory_learn"));
    EXPECT_THAT(text_of(seen["before"]), HasSubstr("no runs yet"));
    EXPECT_THAT(text_of(seen["status"]), HasSubstr("- manual [completed]"));
    EXPECT_EQ(seen["unknown"], -32602);
    EXPECT_THAT(seen["faults"], IsEmpty());
}

TEST_F(McpTeam, ClaudeCodeStartsASquadThatOutlivesItFromTheSwarmCommand) {
    agent("api", "await go");
    const ModelServer server(*this, [&](const ModelRequest& request) {
        return request.turn == 0 ? use("mcp__squads__squad", two_tasks) : say("ok");
    });
    ASSERT_EQ(squads({"install", "claude"}).exit, 0);
    const Result result =
        shell("echo '/swarm tin whistles' | claude -p --allowedTools mcp__squads");
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_THAT(server.requests().back().said,
                AllOf(HasSubstr("Call the tool `squad`"), HasSubstr("tin whistles"),
                      HasSubstr("It goes on in the background")));
    release("go");
    EXPECT_TRUE(comes_to("- manual [completed]"));
}

TEST_F(McpTeam, AClaudeCodeTeammateGetsItsDeskInPlaceOfTheInstalledServer) {
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn == 0
                   ? use("mcp__squads__mail_send", {{"to", "lead"}, {"message", "From my desk"}})
                   : say("ok");
    });
    ASSERT_EQ(squads({"install", "claude"}).exit, 0);
    ASSERT_THAT(modify("spawn", {{"name", "alice"}, {"backend", "claude"}}), works());
    ASSERT_THAT(modify("add_task", {{"text", "Write to me"}}), works());
    ASSERT_TRUE(comes_to("- 1 [completed]"));
    EXPECT_THAT(call("squad_status"), AllOf(works("From alice to lead"), works("From my desk")));
    EXPECT_THAT(server.requests().at(0).tools, Not(Contains("mcp__squads__squad")));
}

TEST_F(McpTeam, PiShowsTheWidgetAndOpensThePanelOnControlQ) {
    const ModelServer server([](const auto&) { return say("ok"); });
    profiles().at("pi").connect(*this, server.url());
    ASSERT_EQ(squads({"install", "pi"}).exit, 0);
    ASSERT_EQ(squads({"install", "pi", "--project"}).exit, 0);
    commit();
    const std::string tmux = "tmux -S " + (root / "tmux").string();
    std::string screen;
    const auto shows = [&](const std::string& text, bool wanted = true) {
        return eventually([&] {
            screen = shell(tmux + " capture-pane -p").out;
            return (screen.find(text) != std::string::npos) == wanted;
        });
    };
    shell(tmux + " new-session -d -x 110 -y 40 env PATH=\"$PATH\" pi");
    EXPECT_TRUE(shows("squads.js")) << screen;
    start_busy_team();
    EXPECT_TRUE(shows("running   slow (alice) Polish the gears")) << screen;

    shell(tmux + " send-keys C-q");
    EXPECT_TRUE(shows("(Ctrl+Q: panel)", false)) << screen;
    EXPECT_TRUE(shows("alice")) << screen;
    shell(tmux + " send-keys q");
    EXPECT_TRUE(shows("(Ctrl+Q: panel)")) << screen;

    shell(tmux + R"( send-keys "/team task add Don't forget the oil" Enter)");
    EXPECT_TRUE(comes_to("Don't forget the oil"));
    shell(tmux + " kill-server");
}

struct UsersSession {
    std::string assistant;
    std::string command;
};

class McpInstalled : public McpTeam, public ::testing::WithParamInterface<UsersSession> {};

TEST_P(McpInstalled, TheAssistantIsToldOfTheTeamAndCallsATool) {
    const Profile& profile = profiles().at(GetParam().assistant);
    const ModelServer server([&](const ModelRequest& request) {
        if (request.turn > 0 || request.tools.empty()) {
            return say("ok");
        }
        return profile.call_mcp ? profile.call_mcp("squads", "squad_status")
                                : use("squad_status", Json::object());
    });
    profile.connect(*this, server.url());
    ASSERT_EQ(squads({"install", profile.name}).exit, 0);
    start_busy_team();

    const Result result = shell("timeout 60 " + GetParam().command);
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    std::map<int, std::string> said;
    for (const ModelRequest& request : server.requests()) {
        said[request.turn] += request.system + request.said;
    }
    const std::string brief = json({"hook", "prompt"})["context"];
    ASSERT_THAT(brief, HasSubstr("alice"));
    EXPECT_NE(said[0].find(first_line(brief)), std::string::npos) << result.out << result.err;
    EXPECT_NE(said[1].find("- slow [running]"), std::string::npos) << result.out << result.err;
}

INSTANTIATE_TEST_SUITE_P(
    Real, McpInstalled,
    ::testing::Values(UsersSession{"claude", "claude -p hello --allowedTools mcp__squads"},
                      UsersSession{"codex", "codex exec --dangerously-bypass-hook-trust hello"},
                      UsersSession{"copilot", "copilot -p hello --allow-tool=squads"},
                      UsersSession{"gemini",
                                   "env GEMINI_CLI_TRUST_WORKSPACE=true gemini -p hello --yolo"},
                      UsersSession{"opencode", "opencode run hello"},
                      UsersSession{"pi", "pi -p hello"}),
    [](const auto& info) { return info.param.assistant; });

}  // namespace squads::testing
