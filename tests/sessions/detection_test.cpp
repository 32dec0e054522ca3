#include "crowd.hpp"

namespace squads::testing {

using Detection = Crowd;

TEST_F(Detection, KnowsEachAssistantHoweverItIsInstalled) {
    const std::vector<std::pair<std::string, Words>> ways{
        {"claude", {"claude", "-p", "mcp"}},
        {"claude", {"claude", "--", "--help"}},
        {"claude", {"share/claude/versions/2.1.358"}},
        {"claude",
         {"node", "-r", "x.js", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"}},
        {"codex", {"codex-x86_64-unknown-linux-musl", "exec"}},
        {"codex", {"codex", "--profile", "debug", "exec", "login"}},
        {"codex", {"codex", "--", "login"}},
        {"gemini", {"node", "--max-old-space-size=4096", "/usr/bin/gemini"}},
        {"pi", {"pi"}},
        {"opencode", {"opencode.exe", "run", "hello"}},
        {"copilot", {"copilot"}},
        {"cursor", {"agent", "--use-system-ca", "/u/cursor-agent/versions/2026.1/index.js", "-p"}},
        {"cursor", {"cursor"}},
        {"aider", {"python3.12", "-m", "aider"}},
        {"aider", {"python", "/venv/bin/aider", "main.py"}},
        {"cody", {"cody-agent", "api", "jsonrpc-stdio"}},
        {"continue", {"node", "/usr/bin/cn"}},
        {"continue", {"continue-binary"}}};
    std::map<pid_t, std::string> expected;
    for (const auto& [tool, argv] : ways) {
        expected[launch(argv)] = tool;
    }
    std::map<pid_t, std::string> found;
    for (const Json& session : sessions()) {
        found[session["pid"]] = session["tool"];
    }
    EXPECT_EQ(found, expected);
}

TEST_F(Detection, PassesOverLookalikesHelpersAndErrands) {
    for (const Words& argv : std::vector<Words>{
             {"vim", "claude.md"},
             {"vim", "claude"},
             {"claude-monitor"},
             {"bwrap", "--bind", "/", "/", "/usr/bin/claude"},
             {"sh", "/usr/bin/claude"},
             {"node", "server.js", "/usr/bin/gemini"},
             {"node", "-e", "gemini"},
             {"node"},
             {"python3", "-m", "pip", "install", "aider"},
             {"python3", "pi"},
             {"claude", "mcp", "serve"},
             {"claude", "--version"},
             {"node", "/usr/bin/codex", "login"},
             {"codex", "--oss", "-c", "a=b", "--model=m", "mcp-server"},
             {"cursor", "--type=renderer"},
             {"node", "/u/cursor-agent/versions/2026.1/index.js", "worker-server"}}) {
        launch(argv);
    }
    EXPECT_THAT(sessions(), IsEmpty());
    EXPECT_EQ(squads({"sessions"}).out, "○ No active sessions\n");
}

TEST_F(Detection, ALauncherAndItsChildAreOneSession) {
    const pid_t launcher =
        launch({"node", "/usr/bin/codex"}, "", {{"THEN", "exec " + named("codex") + " inner"}});
    await_process("inner");
    const Json found = sessions();
    ASSERT_EQ(found.size(), 1) << found;
    EXPECT_EQ(found[0]["pid"], launcher);
}

TEST_F(Detection, AnAssistantThatAnotherRunsAsACommandIsASecondSession) {
    launch({"claude"}, "", {{"THEN", "exec setsid " + named("claude") + " inner"}});
    EXPECT_TRUE(eventually([&] { return tools() == Words{"claude", "claude"}; }));
}

TEST_F(Detection, GivesEachItsProjectAndSquadAndStatusCountsOnlyThisProject) {
    write(root / "other/.agents/squads/api/SQUAD.md", "---\npaths: [src]\n---\n# Api\n");
    launch({"claude"}, "site/css");
    launch({"codex"});
    launch({"claude"}, root / "other/src");
    launch({"pi"}, project.string() + " too");
    const Json listed = json({"sessions"});
    const Json& found = listed["sessions"];
    ASSERT_EQ(found.size(), 4);
    EXPECT_EQ(text_of(found[0]["cwd"]), project / "site/css");
    EXPECT_EQ(text_of(found[0]["project"]), project);
    EXPECT_EQ(found[0]["squad"], "web");
    EXPECT_EQ(found[0]["ours"], false);
    EXPECT_EQ(found[1]["squad"], Json());
    EXPECT_EQ(text_of(found[2]["project"]), root / "other");
    EXPECT_EQ(found[2]["squad"], "api");
    EXPECT_EQ(listed["summary"]["totalSessions"], 4);
    EXPECT_EQ(listed["summary"]["squadCount"], 2);
    for (const char* command : {"status", "dash", "context"}) {
        EXPECT_THAT(
            squads({command}).out,
            ::testing::StartsWith("● 2 active sessions across 1 squad (claude 1, codex 1)\n"));
        EXPECT_EQ(json({command})["sessions"]["bySquad"], Json({{"web", 1}, {"unknown", 1}}));
    }
}

TEST_F(Detection, AWorktreeBelongsToItsProject) {
    shell("git init -q && git add -A && git commit -qm first && git worktree add -q ../tree");
    launch({"claude"}, root / "tree/site");
    EXPECT_EQ(text_of(sessions()[0]["project"]), project);
    EXPECT_EQ(json({"status"})["sessions"]["bySquad"], Json({{"web", 1}}));
}

TEST_F(Detection, OddOrRemovedFoldersAndPromptsDoNoHarm) {
    launch({"claude", "-p", "SECRET " + std::string(100'000, 'x')}, "a) \x1b[2J\n\xff b",
           {{"API_KEY", "SECRET"}});
    launch({"codex"}, "gone");
    fs::remove(project / "gone");
    EXPECT_THAT(tools(), ElementsAre("claude", "codex"));
    for (const Words& command : {Words{"sessions", "-v"}, {"workers", "-v", "--json"}}) {
        const Result result = squads(command);
        EXPECT_EQ(result.exit, 0);
        EXPECT_THAT(result.out + result.err,
                    AllOf(Not(HasSubstr("SECRET")), Not(HasSubstr("\x1b"))));
    }
}

TEST_F(Detection, TakesAConversationAndItsCostOnlyFromTheFileOfThatVeryProcess) {
    const pid_t pid = launch({"claude"});
    const std::string stat = read_file(fmt::format("/proc/{}/stat", pid));
    const auto session_with = [&](std::string_view start) {
        write(home / fmt::format(".claude/sessions/{}.json", pid),
              Json{{"sessionId", "abc"}, {"procStart", start}}.dump());
        return json({"sessions", "-v"})["sessions"][0];
    };
    const Json message{
        {"id", "m"}, {"model", "claude-sonnet-4-6"}, {"usage", {{"input_tokens", 1000}}}};
    write(home / ".claude/projects/p/abc.jsonl", Json{{"type", "assistant"},
                                                      {"sessionId", "abc"},
                                                      {"timestamp", "2026-02-03T09:00:00.000Z"},
                                                      {"message", message}}
                                                         .dump() +
                                                     "\n");
    const Json session = session_with(split(stat, ' ').at(21));
    EXPECT_EQ(session["conversation"], "abc");
    EXPECT_EQ(cost_of(session), 3000);
    EXPECT_EQ(session["costEstimated"], false);
    const fs::path transcript = home / ".claude/projects/p/abc.jsonl";
    write(transcript,
          replace_all(replace_all(read(transcript), "claude-sonnet-4-6", "own"), "\"m\"", "\"n\""));
    EXPECT_THAT(squads({"sessions", "-v"}).out, HasSubstr("about $"));
    EXPECT_THAT(squads({"top"}).out, HasSubstr("about $"));
    EXPECT_EQ(session_with("1")["conversation"], Json());
}

// Only the command and whole options can make an errand of it.
TEST_F(Detection, NoArgumentsMakeOrUnmakeASession) {
    const Words pieces{"claude", "/bin/codex", " ", "\n", "é", "\xff", "*", "[", "mcp", "x", ") "};
    Dice dice(7);
    for (int round = 0; round < 30; ++round) {
        const std::string first = dice.text(pieces, 3);
        const std::string second = dice.text(pieces, 3);
        launch({"gemini", "-p", first, second});
        launch({"node", "app.js", first, second});
        launch({"less", first, second});
    }
    EXPECT_EQ(tools(), Words(30, "gemini"));
}

}  // namespace squads::testing
