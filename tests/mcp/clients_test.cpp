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

class McpInstalled : public McpTeam, public ::testing::WithParamInterface<std::string> {
protected:
    // The model calls `tool` once in each conversation.
    McpInstalled() {
        profile.connect(*this, server.url());
        EXPECT_EQ(squads({"install", profile.name}).exit, 0);
    }

    ModelReply reply_to(const ModelRequest& request) const {
        if (request.turn > 0) {
            return say("ok");
        }
        // Each assistant puts its own prefix before the name. Not every wire lists the tools.
        for (const std::string& offered : request.tools) {
            if (offered.ends_with(tool)) {
                return use(offered, Json::object());
            }
        }
        return profile.call_mcp ? profile.call_mcp("squads", tool) : say("no such tool");
    }

    bool was_sent(int turn, std::string_view text) const {
        return std::ranges::any_of(server.requests(), [&](const ModelRequest& request) {
            return request.turn == turn && (request.system + request.said).find(text) != text.npos;
        });
    }

    const Profile& profile = profiles().at(GetParam());
    std::string tool = "squad_status";
    const ModelServer server{[this](const ModelRequest& request) { return reply_to(request); }};
};

TEST_P(McpInstalled, TheUsersSessionIsToldOfTheTeamAndCallsATool) {
    const std::map<std::string, std::string> commands{
        {"claude", "claude -p hello --allowedTools mcp__squads"},
        {"codex", "codex exec --dangerously-bypass-hook-trust hello"},
        {"copilot", "copilot -p hello --allow-tool=squads"},
        {"gemini", "env GEMINI_CLI_TRUST_WORKSPACE=true gemini -p hello --yolo"},
        {"opencode", "opencode run hello"},
        {"pi", "pi -p hello"}};
    start_busy_team();

    const Result result = shell("timeout 60 " + commands.at(profile.name));
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    const std::string brief = json({"hook", "prompt"})["context"];
    ASSERT_THAT(brief, HasSubstr("alice"));
    EXPECT_TRUE(was_sent(0, first_line(brief))) << result.out << result.err;
    EXPECT_TRUE(was_sent(1, "- slow [running]")) << result.out << result.err;
}

TEST_P(McpInstalled, ATeammateGetsItsDeskInPlaceOfTheInstalledServer) {
    tool = "board_list";
    ASSERT_THAT(modify("spawn", {{"name", "alice"}, {"backend", profile.name}}), works());
    ASSERT_THAT(modify("add_task", {{"text", "Look around"}}), works());
    ASSERT_TRUE(comes_to("- 1 [completed]"));
    EXPECT_TRUE(was_sent(1, "You are alice, on task 1")) << server.requests().back().said;
    for (const ModelRequest& request : server.requests()) {
        EXPECT_THAT(request.tools, Not(Contains(HasSubstr("squad_modify"))));
    }
}

INSTANTIATE_TEST_SUITE_P(Real, McpInstalled,
                         ::testing::Values("claude", "codex", "copilot", "gemini", "opencode",
                                           "pi"),
                         [](const auto& info) { return info.param; });

}  // namespace squads::testing
