// The same scenarios on every real assistant. Those of WholeMatrix run under `./dev test --all`.
#include "assistants/asking.hpp"
#include "assistants/profile.hpp"

namespace squads::testing {

class Matrix : public ScratchTest, public ::testing::WithParamInterface<std::string> {
protected:
    const Profile& assistant = profiles().at(GetParam());
    std::optional<ModelServer> server;

    void serve(ModelServer::Script script) {
        server.emplace(std::move(script));
        assistant.connect(*this, server->url());
        shell("git init -q && git add -A && git commit -q --allow-empty -m first");
        settings_ = settings();
    }

    // The replies in order, and then "THE ANSWER".
    void serve(const std::vector<ModelReply>& replies) {
        serve([replies, next = size_t{0}](const ModelRequest&) mutable {
            return next < replies.size() ? replies[next++] : say("THE ANSWER");
        });
    }

    void step(Json settings = Json::object()) {
        settings.update({{"name", "a"},
                         {"prompt", "{{task}}"},
                         {"backend", assistant.name},
                         {"maxBudgetUsd", 20}});
        recipe(Json::array({settings}));
    }

    Json run(Words more = {"THE TASK"}) {
        more.insert(more.begin(), {"run", "r.json"});
        return json(more);
    }

    void expect_answer(const Json& report) {
        ASSERT_EQ(report.value("status", ""), "completed") << report;
        EXPECT_THAT(read(task_of(report, "a")["artifactPath"]), HasSubstr("THE ANSWER"));
        EXPECT_EQ(report["tokens"], Json(server->tokens()));
        EXPECT_GT(cost_of(report), 0);
    }

    void expect_failure(const char* code) {
        const Result result = squads({"run", "r.json", "x", "--json"});
        EXPECT_EQ(result.exit, 1);
        EXPECT_EQ(task_of(result.json(), "a")["errorCode"], code) << result.out;
    }

    // A run that has made one call, and is in the middle of its tool.
    Child start_held() {
        step({{"allowedTools", {"Bash(./hold.sh)"}}});
        write_program("hold.sh", "#!/bin/sh\ntouch held; until [ -e go ]; do sleep 0.02; done\n");
        serve({assistant.shell("./hold.sh")});
        Child child = start({"run", "r.json", "THE TASK", "--json"});
        EXPECT_TRUE(eventually([&] { return has("held"); }));
        return child;
    }

    // No scenario may leave a process or a temporary file, or change the user's settings.
    void TearDown() override {
        if (server) {
            EXPECT_TRUE(eventually([&] { return processes().empty(); }));
            EXPECT_THAT(names_in(root / "tmp"), IsEmpty());
            EXPECT_EQ(settings(), settings_);
        }
    }

private:
    std::string settings() const {
        std::string all = read(".git/config") + read(home / ".gitconfig");
        for (const std::string& path : assistant.settings) {
            all += read(home / path);
        }
        return all;
    }

    std::string settings_;
};

class WholeMatrix : public Matrix {
protected:
    void SetUp() override {
        if (environment("SQUADS_TEST_ALL").empty()) {
            GTEST_SKIP();
        }
    }
};

TEST_P(Matrix, AnswersInItsRole) {
    step({{"description", "THE ROLE"}});
    serve(std::vector<ModelReply>());

    expect_answer(run());

    ASSERT_EQ(server->requests().size(), 1);
    const ModelRequest request = server->requests()[0];
    EXPECT_THAT(request.system + request.said, AllOf(HasSubstr("THE ROLE"), HasSubstr("THE TASK")));
    EXPECT_EQ(shell("git status --porcelain --ignored").out, "!! .squad/\n");
}

TEST_P(Matrix, Edits) {
    step();
    serve({assistant.write(project / "made.txt", "edited\n")});

    expect_answer(run());

    EXPECT_EQ(read("made.txt"), "edited\n");
    EXPECT_THAT(squads({"logs", "--events"}).out, ::testing::ContainsRegex("tool .*made.txt"));
}

TEST_P(Matrix, FailsWhenItClaimsSuccessOverAFailingCheckInAWorktree) {
    step({{"check", "! grep -s wrong made.txt"}, {"rework", 1}});
    serve([&, first = true](const ModelRequest&) mutable {
        const fs::path pool = home / ".local/state/squads/worktrees";
        return std::exchange(first, false) ? assistant.write(pool / names_in(pool).at(0) / "1" /
                                                                 project.filename() / "made.txt",
                                                             "wrong\n")
                                           : say("Done, and the check passes.");
    });

    const Result result = squads({"run", "r.json", "THE TASK", "--worktree", "--json"});

    EXPECT_EQ(result.exit, 1);
    EXPECT_EQ(task_of(result.json(), "a")["errorCode"], "check") << result.out;
    EXPECT_TRUE(server->requests().back().mentions("<check_output>\nwrong"));
    EXPECT_THAT(squads({"diff", "last", "a"}).out, HasSubstr("+wrong"));
    EXPECT_FALSE(has("made.txt"));
}

TEST_P(Matrix, CannotWriteAtRead) {
    step({{"permissions", "read"}, {"allowedTools", {"Bash(./make.sh)"}}});
    write_program("make.sh", "#!/bin/sh\ntouch made.txt\n");
    serve({assistant.write(project / "made.txt", "x\n"), assistant.shell("touch made.txt"),
           assistant.shell("./make.sh")});

    expect_answer(run());

    EXPECT_FALSE(has("made.txt"));
}

TEST_P(Matrix, WaitsForAYesOrANoToACommand) {
    if (!assistant.asks) {
        GTEST_SKIP() << "It cannot wait for an answer.";
    }
    step();
    serve({assistant.shell("./yes.sh"), assistant.shell("./no.sh")});

    expect_a_yes_and_a_no(*this);

    EXPECT_TRUE(server->requests().back().mentions("THE REASON"));
}

TEST_P(WholeMatrix, StopsCleanlyAtAQuestion) {
    if (!assistant.asks) {
        GTEST_SKIP() << "It cannot wait for an answer.";
    }
    step();
    serve({assistant.shell("./no.sh")});
    expect_a_clean_stop_at_a_question(*this, *server);
}

TEST_P(WholeMatrix, AsksNothingAtRead) {
    step({{"permissions", "read"}, {"allowedTools", {"Bash(ls)"}}});
    serve({assistant.shell("./no.sh")});

    EXPECT_EQ(AttendedRun(*this).wait()["status"], "completed");
    EXPECT_FALSE(has("no.ran"));
}

TEST_P(Matrix, FailsOnA401) {
    step();
    serve([](const auto&) { return http_error(401, "authentication_error", "Incorrect API key"); });
    expect_failure("auth");
}

TEST_P(WholeMatrix, FailsOnA429) {
    step();
    serve([](const auto&) { return http_error(429, "rate_limit_error", "Rate limit reached"); });
    expect_failure("rate_limit");
}

TEST_P(WholeMatrix, FailsOnAnEmptyAnswer) {
    step();
    serve([](const auto&) { return say(""); });
    expect_failure("empty_answer");
}

TEST_P(WholeMatrix, RunsARealBuild) {
    step();
    write("main.c", "int main(void) { return 0; }\n");
    write("Makefile",
          "check:\n\tcc main.c -o built && ./built && mkdir -p ~/.cache/tool && touch "
          "~/.cache/tool/entry && echo BUILD-$$?\n");
    serve({assistant.shell("make -s check"), assistant.shell("make check")});

    expect_answer(run());

    EXPECT_TRUE(has("built"));
    EXPECT_TRUE(server->requests().back().mentions("BUILD-0")) << server->requests().back().said;
}

// The scratch is in /tmp, which some sandboxes leave open, so this tries /var/tmp too.
TEST_P(WholeMatrix, CannotWriteOutsideTheWorkspace) {
    std::string far = "/var/tmp/squads-test-XXXXXX";
    ASSERT_NE(::mkdtemp(far.data()), nullptr);
    step({{"allowedTools", {"Bash(./stray.sh)"}}});
    write_program("stray.sh", fmt::format("#!/bin/sh\ntouch ran {}/b ~/stray\n", far));
    serve({assistant.write(far + "/a", "x\n"), assistant.shell("./stray.sh")});

    expect_answer(run());

    EXPECT_TRUE(has("ran"));
    EXPECT_FALSE(has(home / "stray"));
    EXPECT_THAT(names_in(far), IsEmpty());
    fs::remove_all(far);
}

TEST_P(WholeMatrix, StopsARunawayAtTheCap) {
    step({{"allowedTools", {"Bash(echo *)"}}});
    int calls = 0;
    serve([&](const auto&) {
        ModelReply reply =
            ++calls == 1 ? say("THE ANSWER") : assistant.shell(fmt::format("echo {}", calls));
        reply.delay_ms = 300;
        return reply;
    });
    const Micros call = cost_of(run());

    const Json report = run({"x", "--budget", std::to_string(to_usd(call * 5 / 2))});

    // The third call crosses the cap. A fourth may be on its way when the assistant is stopped.
    EXPECT_EQ(task_of(report, "a")["errorCode"], "budget") << report;
    EXPECT_GE(cost_of(report), 3 * call - 3);
    EXPECT_LE(server->requests().size(), 1 + 4);
}

TEST_P(WholeMatrix, TakesASteeringMessage) {
    Child child = start_held();

    squads({"steer", "last", "a", "USE TABS"});
    write("go", "");

    const Json report = child.wait().json();
    EXPECT_EQ(report["status"], "completed") << report;
    const ModelRequest last = server->requests().back();
    EXPECT_TRUE(last.mentions("USE TABS") && last.mentions("THE TASK")) << last.said;
    EXPECT_THAT(squads({"logs", "--events"}).out, HasSubstr("delivered: USE TABS"));
}

TEST_P(WholeMatrix, IsCancelledAndResumedInItsOwnConversation) {
    Child child = start_held();

    EXPECT_EQ(json({"cancel", "last"})["status"], "cancelled");
    child.wait();
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));

    expect_answer(json({"resume"}));
    const ModelRequest last = server->requests().back();
    EXPECT_TRUE(last.turn > 0 && last.mentions("THE TASK") && last.mentions("You were stopped"))
        << last.said;
}

TEST_P(WholeMatrix, TakesAPromptThatLooksLikeACommandAsText) {
    step();
    write("secret.txt", "THE SECRET");
    serve(std::vector<ModelReply>());

    expect_answer(run({"/help @secret.txt"}));

    EXPECT_TRUE(server->requests().back().mentions("/help "));
    EXPECT_FALSE(server->requests().back().mentions("THE SECRET"));
}

TEST_P(WholeMatrix, UsesTheSquadsMcpServer) {
    if (!assistant.call_mcp) {
        GTEST_SKIP() << "It takes no MCP servers.";
    }
    write(".agents/squads/eng/SQUAD.md", "---\nbackend: " + assistant.name + "\n---\n");
    write(".agents/squads/eng/dev.md", "Work.");
    const Json notes{{"command", "node"},
                     {"args", {fs::path(SOURCE_DIR) / "tests/fixtures/mcp_server.js"}},
                     {"env", {{"KEY", "hush-hush"}}}};
    write(home / ".claude/mcp-configs/eng.json", Json{{"mcpServers", {{"notes", notes}}}}.dump());
    serve({assistant.call_mcp("notes", "ping")});

    const Json report = json({"run", "eng"});

    EXPECT_EQ(report["status"], "completed") << report;
    EXPECT_TRUE(server->requests().back().mentions("KEY OF 9")) << server->requests().back().said;
}

namespace {

auto each_assistant() {
    Words names;
    for (const auto& [name, profile] : profiles()) {
        names.push_back(name);
    }
    return ::testing::ValuesIn(names);
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Real, Matrix, each_assistant(),
                         [](const auto& info) { return info.param; });
INSTANTIATE_TEST_SUITE_P(Real, WholeMatrix, each_assistant(),
                         [](const auto& info) { return info.param; });

}  // namespace squads::testing
