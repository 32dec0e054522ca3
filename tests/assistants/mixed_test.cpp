// Several real assistants in one project, and falling back from one to the next.
#include <squads/support/format.hpp>

#include "assistants/profile.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

class Mixed : public ScratchTest {
protected:
    void connect(const ModelServer& server, const Words& names) {
        for (const std::string& name : names) {
            profiles().at(name).connect(*this, server.url());
        }
        shell("git init -q");
    }

    // Claude Code reports a plan's limit only to a subscriber.
    ModelReply usage_limit(std::int64_t seconds_to_reset) {
        return {.status = 429,
                .error_type = "rate_limit_error",
                .headers = {{"anthropic-ratelimit-unified-status", "rejected"},
                            {"anthropic-ratelimit-unified-reset",
                             std::to_string(now_ms() / 1000 + seconds_to_reset)},
                            {"anthropic-ratelimit-unified-representative-claim", "five_hour"}}};
    }

    void subscribe() {
        variables.erase("ANTHROPIC_API_KEY");
        variables["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy";
    }

    static bool is_claude(const ModelRequest& request) {
        return request.model.starts_with("claude");
    }
};

TEST_F(Mixed, OneRecipeRunsOnThreeAssistants) {
    recipe({{{"name", "a"}, {"backend", "gemini"}, {"prompt", "begin"}},
            {{"name", "b"},
             {"provider", "openai"},
             {"model", "claude-opus-5"},
             {"prompt", "{{a}}"},
             {"dependsOn", {"a"}}},
            {{"name", "c"}, {"prompt", "{{a}} {{b}}"}, {"dependsOn", {"b"}}}});
    const ModelServer server(
        [](const ModelRequest& request) { return say("FROM " + request.model.substr(0, 3)); });
    connect(server, {"claude", "codex", "gemini"});

    const Json run = json({"run", "r.json"});

    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_TRUE(is_claude(server.requests().back()) &&
                server.requests().back().mentions("FROM gem FROM gpt"));
    EXPECT_EQ(run["tokens"], Json(server.tokens()));
    EXPECT_EQ(run["costEstimated"], false);
}

TEST_F(Mixed, TwoSquadsOfOneProjectUseDifferentAssistants) {
    for (const std::string squad : {"web", "api"}) {
        write(".agents/squads/" + squad + "/SQUAD.md",
              squad == "web" ? "---\nproviders: {default: google}\n---\n" : "# API\n");
        write(".agents/squads/" + squad + "/dev.md", "Work.");
    }
    const ModelServer server([](const ModelRequest& request) {
        return say("Done.\n## Learnings\n- Learnt on " + request.model);
    });
    connect(server, {"claude", "codex", "gemini"});
    EXPECT_EQ(squads({"config", "set", "backend", "codex", "--squad", "api"}).exit, 0);

    EXPECT_EQ(task_of(json({"run", "web"}), "dev")["backend"], "gemini");
    EXPECT_EQ(task_of(json({"run", "api"}), "dev")["backend"], "codex");
    EXPECT_THAT(squads({"learnings", "show", "api"}).out, HasSubstr("Learnt on gpt"));
}

TEST_F(Mixed, CodexFinishesWhatClaudeBeganBeforeItsUsageLimit) {
    recipe({{{"name", "a"}, {"backend", {"cursor", "claude", "codex"}}, {"prompt", "THE TASK"}},
            {{"name", "b"},
             {"backend", {"claude", "codex"}},
             {"prompt", "later"},
             {"dependsOn", {"a"}}}});
    const ModelServer server([&](const ModelRequest& request) {
        return !is_claude(request) ? say("finished")
               : request.turn > 0  ? usage_limit(3600)
                                   : profiles().at("claude").write(project / "half.txt", "x");
    });
    connect(server, {"claude", "codex"});
    subscribe();

    const Json run = json({"run", "r.json"});

    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_EQ(task_of(run, "a")["backend"], "codex");
    EXPECT_EQ(task_of(run, "b")["attempts"], 1);
    const std::vector<ModelRequest> requests = server.requests();
    const auto handed = std::ranges::find_if_not(requests, is_claude);
    EXPECT_TRUE(handed->mentions("THE TASK") && handed->mentions("Used Write: half.txt"))
        << handed->said;
    EXPECT_EQ(run["tokens"], Json(server.tokens()));
}

TEST_F(Mixed, WithNoOtherBackendATaskWaitsForTheResetVisiblyAndResumably) {
    recipe({{{"name", "a"}, {"prompt", "go"}}});
    std::int64_t seconds_to_reset = 3600;
    const ModelServer server([&](const ModelRequest&) {
        return seconds_to_reset == 0
                   ? say("finished")
                   : usage_limit(seconds_to_reset == 3600 ? 3600
                                                          : std::exchange(seconds_to_reset, 0));
    });
    connect(server, {"claude"});
    subscribe();
    write(home / ".claude/settings.json", R"({"env": {"CLAUDE_CODE_MAX_RETRIES": "0"}})");
    EXPECT_EQ(task_of(json({"run", "r.json", "--deadline", "30"}), "a")["errorCode"], "quota");

    Child runner = start({"resume"});
    ASSERT_TRUE(
        eventually([&] { return task_of(json({"runs", "show"}), "a")["status"] == "waiting"; }));
    EXPECT_THAT(squads({"runs", "show"}).out,
                ::testing::ContainsRegex("until [0-9:]+ on .*usage limit"));
    runner.signal(SIGKILL);
    runner.wait();

    seconds_to_reset = 2;
    const Json run = json({"resume"});
    EXPECT_EQ(run["status"], "completed");
    EXPECT_EQ(task_of(run, "a")["attempts"], 4);
}

TEST_F(Mixed, OneRateLimitHoldsBackTheBackendsOtherTasks) {
    recipe({{{"name", "a"}, {"prompt", "LIMITED"}},
            {{"name", "gap"}, {"run", "until [ -e limited ]; do sleep 0.02; done; sleep 0.5"}},
            {{"name", "b"}, {"prompt", "OTHER"}, {"dependsOn", {"gap"}}}});
    const ModelServer server([&](const ModelRequest&) {
        if (has("limited")) {
            return say("ok");
        }
        write("limited", "");
        return ModelReply{
            .status = 429, .error_type = "rate_limit_error", .headers = {{"retry-after", "3"}}};
    });
    connect(server, {"claude"});

    EXPECT_EQ(json({"run", "r.json", "--no-worktree"})["status"], "completed");
    EXPECT_TRUE(server.requests().at(1).mentions("LIMITED") &&
                server.requests().at(2).mentions("OTHER"));
}

TEST_F(Mixed, TheDeadlineStopsARunResumably) {
    recipe({{{"name", "a"}, {"run", "[ -e go ] || sleep 600"}}});
    EXPECT_EQ(json({"run", "r.json", "--deadline", "0.002"})["status"], "cancelled");
    write("go", "");
    EXPECT_EQ(json({"resume"})["status"], "completed");
}

TEST_F(Mixed, AnUnknownBackendOrModelListsTheChoices) {
    const ModelServer server(*this, [](const auto&) { return http_error(404, "not_found_error"); });
    EXPECT_THAT(squads({"run", "feature", "x", "--backend", "gemeni"}).err,
                AllOf(HasSubstr("Did you mean 'gemini'?"), HasSubstr("codex")));
    EXPECT_THAT(squads({"run", "feature", "x", "--model", "sonet"}).err,
                HasSubstr("haiku, sonnet, opus"));
    EXPECT_THAT(squads({"run", "feature", "x", "--model", "claude-next-9"}).out,
                HasSubstr("haiku, sonnet, opus"));
}

// One renames a function, and the other begins to call it by its old name.
TEST_F(Mixed, TwoTasksThatPassAloneAndFailTogetherAreReworkedAndMerged) {
    write("lib.sh", "greet() { echo hello; }\n");
    write("main.sh", ". ./lib.sh\n");
    write_program("rename.sh", "#!/bin/sh\nsed -i s/greet/welcome/ lib.sh\n");
    write_program("call.sh",
                  "#!/bin/sh\nuntil git branch | grep -q squads/; do sleep 0.02; done\necho greet "
                  ">> main.sh\n");
    write_program("mend.sh", "#!/bin/sh\nsed -i s/greet/welcome/ main.sh\n");
    const Words tools{"Bash(./rename.sh)", "Bash(./call.sh)", "Bash(./mend.sh)"};
    recipe(
        {{{"name", "renamer"}, {"backend", "codex"}, {"prompt", "rename"}, {"allowedTools", tools}},
         {{"name", "caller"}, {"backend", "claude"}, {"prompt", "call"}, {"allowedTools", tools}}});
    bool has_mended = false;
    const ModelServer server([&](const ModelRequest& request) {
        if (!is_claude(request)) {
            return request.turn == 0 ? profiles().at("codex").shell("./rename.sh")
                                     : say("Renamed.");
        }
        const bool must_mend =
            request.mentions("greet: not found") && !std::exchange(has_mended, true);
        return must_mend           ? run_command("./mend.sh")
               : request.turn == 0 ? run_command("./call.sh")
                                   : say("Called.");
    });
    connect(server, {"claude", "codex"});
    shell("git add -A && git commit -qm start");

    const Json run = json({"run", "r.json", "--check", "sh -e main.sh", "--land"});

    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_EQ(task_of(run, "caller")["reworks"], 1);
    EXPECT_TRUE(server.requests().back().mentions("pass by themselves") &&
                server.requests().back().turn == 3);
    EXPECT_EQ(shell("sh -e main.sh; git status --porcelain").out, "hello\n");
    EXPECT_EQ(run["tokens"], Json(server.tokens()));
}

TEST_F(Mixed, ARaceOfRealAssistantsKeepsTheWorkThatPasses) {
    write_program("good.sh", "#!/bin/sh\necho good > answer\n");
    write_program("bad.sh", "#!/bin/sh\necho bad > answer\n");
    recipe({{{"name", "a"},
             {"prompt", "answer"},
             {"check", "grep good answer"},
             {"allowedTools", {"Bash(./good.sh)", "Bash(./bad.sh)"}}}});
    const ModelServer server([&](const ModelRequest& request) {
        return request.turn > 0     ? say("All tests pass.")
               : is_claude(request) ? run_command("./bad.sh")
                                    : profiles().at("codex").shell("./good.sh");
    });
    connect(server, {"claude", "codex"});

    const Json run = json({"run", "r.json", "--race", "claude,codex", "--land"});

    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_EQ(task_of(run, "a")["backend"], "codex");
    EXPECT_EQ(read("answer"), "good\n");
}

}  // namespace squads::testing
