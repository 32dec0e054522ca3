// Real assistants as teammates.
#include "assistants/live_team.hpp"
#include "assistants/profile.hpp"

namespace squads::testing {

class RealTeam : public ScratchTest {
protected:
    RealTeam() {
        write(".gitignore", ".squad/\n");
        shell("git init -q && git add -A && git commit -qm first");
    }

    // Each assistant has a server of its own.
    void serve(const std::string& name, ModelServer::Script script) {
        profiles().at(name).connect(*this, servers.try_emplace(name, script).first->second.url());
    }

    void serve(const std::string& name, const std::vector<ModelReply>& replies) {
        serve(name, [replies, next = size_t{0}](const ModelRequest&) mutable {
            return next < replies.size() ? replies[next++] : say("THE ANSWER");
        });
    }

    // Only the desk tells an agent of it.
    void add_paused_task() {
        team.command(
            {"task", "add", "x", "--name", "later", "--title", "ON THE BOARD", "--paused"});
    }

    std::string merged_files() {
        return shell("git ls-tree --name-only squads/" + text_of(team.command({"id"})["id"])).out;
    }

    std::map<std::string, ModelServer> servers;
    LiveTeam team{*this};
};

TEST_F(RealTeam, ClaudePiAndCodexFinishADependentBoardAndGetTheirMessages) {
    const Words names{"claude", "pi", "codex"};
    for (const std::string& name : names) {
        // It writes its file, is held in its second call, looks at the board and answers.
        serve(name, [this, name, calls = 0](const ModelRequest& request) mutable {
            if (++calls == 1) {
                return profiles().at(name).write(name + ".txt", "x\n");
            }
            if (calls == 2) {
                write(root / (name + ".held"), "");
                eventually([&] { return has(root / (name + ".go")); });
            }
            return !request.mentions("ON THE BOARD") ? list_board(name) : say("RESULT OF " + name);
        });
    }
    for (const std::string& name : names) {
        team.command({"spawn", name, "worktree", "--backend", name});
    }
    add_paused_task();
    const auto add = [&](const std::string& task, const std::string& owner, const Words& more) {
        Words words{"task",    "add",    "DO " + task, "--name", task,
                    "--title", "A part", "--owner",    owner};
        words.insert(words.end(), more.begin(), more.end());
        team.command(words);
    };
    add("claude-1", "claude", {});
    add("pi-1", "pi", {"--check", "test -f claude.txt", "--after", "claude-1"});
    add("codex-1", "codex", {"--check", "test -f pi.txt", "--after", "pi-1"});
    for (const std::string& name : names) {
        add(name + "-2", name, {"--after", "codex-1"});
    }

    for (const std::string& name : names) {
        ASSERT_TRUE(eventually([&] { return has(root / (name + ".held")); })) << team.events();
        team.command({"dm", name, "A WORD FOR " + name});
        write(root / (name + ".go"), "");
    }

    for (const std::string& name : names) {
        SCOPED_TRACE(name);
        ASSERT_TRUE(team.reaches(name + "-2", "completed"));
        const std::vector<ModelRequest> requests = servers.at(name).requests();
        EXPECT_THAT(requests.at(2).said, HasSubstr("A WORD FOR " + name));
        EXPECT_GT(requests.back().turn, 1);
        EXPECT_THAT(requests.back().said,
                    AllOf(HasSubstr("DO " + name + "-1"), HasSubstr("ON THE BOARD"),
                          HasSubstr("DO " + name + "-2"), HasSubstr("RESULT OF codex")));
        EXPECT_EQ(team.task(name + "-2")["backend"], name);
        EXPECT_EQ(team.task(name + "-2")["workspace"], team.task(name + "-1")["workspace"]);
    }
    EXPECT_EQ(merged_files(), ".gitignore\nclaude.txt\ncodex.txt\npi.txt\n");
    EXPECT_EQ(shell("git status --porcelain").out, "");
}

class RealTeammate : public RealTeam, public ::testing::WithParamInterface<std::string> {
protected:
    const std::string name = GetParam();

    void SetUp() override {
        if (name != "claude" && environment("SQUADS_TEST_ALL").empty()) {
            GTEST_SKIP();
        }
    }

    // Gives the user a server of their own under the desk's name.
    void register_own_server() {
        const std::string script = SOURCE_DIR "/tests/fixtures/mcp_server.js";
        const auto merge = [&](const char* file, const Json& more) {
            Json settings = has(home / file) ? parse_json(read(home / file)) : Json::object();
            settings.update(more);
            write(home / file, settings.dump());
        };
        const Json server{{"command", "node"}, {"args", {script}}};
        const Json entry{{"mcpServers", {{"squads", server}}}};
        if (name == "claude") {
            merge(".claude.json", entry);
        } else if (name == "gemini") {
            merge(".gemini/settings.json", entry);
        } else if (name == "copilot") {
            merge(".copilot/mcp-config.json", entry);
        } else if (name == "opencode") {
            const Json local{{"type", "local"}, {"command", Words{"node", script}}};
            merge(".config/opencode/opencode.json", {{"mcp", {{"squads", local}}}});
        } else if (name == "codex") {
            write(home / ".codex/config.toml",
                  fmt::format("{}[mcp_servers.squads]\ncommand = 'node'\nargs = ['{}']\n",
                              read(home / ".codex/config.toml"), script));
        }
    }

    void expect_the_desk(const std::string& specialist) {
        serve(name, {list_board(name)});
        register_own_server();
        team.command({"spawn", "ann", "--backend", name, "--agent", specialist});
        add_paused_task();

        team.command({"task", "add", "Look", "--name", "look"});

        ASSERT_TRUE(team.reaches("look", "completed"));
        const ModelRequest last = servers.at(name).requests().back();
        EXPECT_THAT(last.said, HasSubstr("ON THE BOARD"));
        EXPECT_THAT(last.tools, Not(Contains(HasSubstr("ping"))));
        // Codex does not list a server's tools one by one.
        if (name != "codex") {
            EXPECT_THAT(servers.at(name).requests()[0].tools, Contains(HasSubstr("board_list")));
        }
    }
};

TEST_P(RealTeammate, UsesTheDeskAndNotTheUsersServerOfThatName) {
    expect_the_desk("backend");
}

TEST_P(RealTeammate, UsesTheDeskAtRead) {
    expect_the_desk("researcher");
}

TEST_P(RealTeammate, CannotWriteUntilItsPlanIsApproved) {
    const Profile& assistant = profiles().at(name);
    serve(name, {assistant.write(project / "early.txt", "x\n"), say("THE PLAN"),
                 assistant.write(project / "made.txt", "x\n")});
    team.command({"spawn", "ann", "shared", "plan", "--backend", name});
    team.command({"task", "add", "THE TASK"});
    ASSERT_TRUE(team.reaches("1", "paused"));
    EXPECT_THAT(text_of(team.task("1")["question"]), HasSubstr("THE PLAN"));
    EXPECT_EQ(shell("git status --porcelain").out, "");

    team.command({"plan", "approve", "ann"});

    ASSERT_TRUE(team.reaches("1", "completed"));
    EXPECT_EQ(shell("git status --porcelain").out, "?? made.txt\n");
    EXPECT_GT(servers.at(name).requests().back().turn, 1);
}

TEST_P(RealTeammate, DifferentEditsOfOneFileAreNoLoop) {
    write(".squad/config.yaml", "team: {maxRepeats: 2, maxRetries: 0}");
    std::vector<ModelReply> replies;
    for (int edit = 0; edit < 5; ++edit) {
        replies.push_back(profiles().at(name).write(project / "a.txt", fmt::format("{}\n", edit)));
    }
    serve(name, replies);
    team.command({"spawn", "ann", "shared", "--backend", name});

    team.command({"task", "add", "Edit"});

    ASSERT_TRUE(team.reaches("1", "completed"));
    EXPECT_THAT(team.events(), Not(HasSubstr(" health ")));
}

TEST_P(RealTeammate, IsStoppedWhenItRepeatsOneCall) {
    write(".squad/config.yaml", "check: 'true'\nteam: {maxRepeats: 2, maxRetries: 0}");
    serve(name, std::vector(100, profiles().at(name).shell("true")));
    team.command({"spawn", "ann", "shared", "--backend", name});

    team.command({"task", "add", "Loop"});

    ASSERT_TRUE(team.reaches("1", "failed"));
    EXPECT_EQ(team.task("1")["errorCode"], "stalled");
}

TEST_P(RealTeammate, IsWarnedOfAFileThatAnotherIsEditing) {
    const std::string other = name == "claude" ? "pi" : "claude";
    serve(other, [&](const ModelRequest& request) {
        if (request.turn == 0) {
            return profiles().at(other).write(project / "both.txt", "ann\n");
        }
        fs::remove(project / "both.txt");
        write(root / "held", "");
        eventually([&] { return has(root / "go"); });
        return say("THE ANSWER");
    });
    serve(name, {profiles().at(name).write(project / "both.txt", "bob\n")});
    team.command({"spawn", "ann", "shared", "--backend", other});
    team.command({"spawn", "bob", "shared", "--backend", name});
    team.command({"task", "add", "ann: Write"});
    ASSERT_TRUE(eventually([&] { return has(root / "held"); }));

    team.command({"task", "add", "bob: Write too"});

    EXPECT_TRUE(eventually([&] {
        return team.events().find("ann has also edited both.txt") != std::string::npos;
    })) << team.events();
    write(root / "go", "");
}

INSTANTIATE_TEST_SUITE_P(Real, RealTeammate,
                         ::testing::Values("claude", "pi", "codex", "gemini", "copilot",
                                           "opencode"),
                         [](const auto& info) { return info.param; });

}  // namespace squads::testing
