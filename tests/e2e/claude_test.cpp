// The real Claude Code, against the scripted model server.
#include "support/fixture.hpp"

namespace squads::testing {

class Claude : public ScratchTest {
protected:
    void one_agent(Json step = Json::object()) {
        step.update({{"name", "a"}, {"prompt", "{{task}}"}});
        recipe(Json::array({step}));
    }

    Json run_one(const std::string& task = "go") {
        return task_of(json({"run", "r.json", task}), "a");
    }
};

TEST_F(Claude, InALinkedWorktreeTheRunnerCommitsWhatTheAgentAsksFor) {
    one_agent({{"permissions", "edit"}, {"allowedTools", {"Bash(git commit *)"}}});
    write_program("hooks/pre-commit", "#!/bin/sh\ntouch hook-ran\n");
    shell(
        "git init -q && git config user.name U && git config user.email u@example.com && "
        "git add . && git commit -qm first && git config core.hooksPath hooks && "
        "git worktree add -q ../tree && cd ../tree && echo mine > mine && git add mine");
    const fs::path tree = root / "tree";
    const ModelServer server(*this, [&](const ModelRequest& request) {
        if (request.turn == 0) {
            return use("Write", {{"file_path", tree / "new*"}, {"content", "new"}});
        }
        for (const auto& entry : fs::recursive_directory_iterator(root)) {
            const fs::path file = entry.path() / "a.commit.json";
            if (request.turn == 1 && request.system.find(file) != std::string::npos) {
                const Json wish{{"message", "-Add it"}, {"files", {"new*"}}};
                return use("Write", {{"file_path", file}, {"content", to_text(wish)}});
            }
        }
        return say("Done");
    });
    write_file(tree / "newer", "mine too");

    const Result result = squads({"-C", tree, "run", "r.json", "go"});

    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_EQ(shell("git -C ../tree show --format=%s --name-only").out, "-Add it\n\nnew*\n");
    EXPECT_EQ(shell("git -C ../tree status --porcelain").out, "A  mine\n?? newer\n");
}

TEST_F(Claude, FeatureEditsAFileHandsArtifactsOnAndCostsWhatTheServerBilled) {
    const Words agents{"researcher", "architect", "coder", "tester", "reviewer"};
    write("tool.sh", "echo hello\n");
    write("Makefile", "check:\n\tsh tool.sh && echo CHECK-PASSED\n");
    shell("git init -q && git add . && git commit -qm first");
    const std::string file = project / "tool.sh";
    const ModelServer server(*this, [&](const ModelRequest& request) {
        if (request.is_from("coder") && request.turn < 2) {
            return request.turn == 0 ? use("Read", {{"file_path", file}})
                                     : use("Edit", {{"file_path", file},
                                                    {"old_string", "hello"},
                                                    {"new_string", "verbose"}});
        }
        if (request.turn == 0 && (request.is_from("tester") || request.is_from("reviewer"))) {
            return run_command(request.is_from("tester") ? "make check" : "git diff HEAD");
        }
        return say(
            "ARTIFACT OF " +
            *std::ranges::find_if(agents, [&](const auto& name) { return request.is_from(name); }) +
            R"( {"verdict": "pass"})");
    });

    const Result result = squads({"run", "feature", "add a --verbose flag"});

    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_THAT(result.out, AllOf(HasSubstr("Edit tool.sh"), HasSubstr("← researcher"),
                                  Not(HasSubstr("denied"))));
    EXPECT_EQ(shell("git status --porcelain").out, " M tool.sh\n");
    EXPECT_EQ(read("tool.sh"), "echo verbose\n");
    std::map<std::string, ModelRequest> last;
    for (const ModelRequest& request : server.requests()) {
        for (size_t agent = 0; agent < agents.size(); ++agent) {
            for (size_t other = 0; request.is_from(agents[agent]) && other < agents.size();
                 ++other) {
                EXPECT_EQ(request.mentions("ARTIFACT OF " + agents[other]), other < agent);
                last[agents[agent]] = request;
            }
        }
        EXPECT_TRUE(request.mentions("add a --verbose flag"));
    }
    EXPECT_EQ(last.size(), 5);
    EXPECT_TRUE(last["tester"].mentions("\nCHECK-PASSED"));
    EXPECT_TRUE(last["reviewer"].mentions("+echo verbose"));
    const Json run = json({"runs", "show", "last"});
    EXPECT_EQ(task_of(run, "coder")["receipt"]["result"], "passed");
    EXPECT_EQ(cost_of(run), server.bill());
    EXPECT_EQ(run["costEstimated"], false);
    EXPECT_EQ(run["tokens"]["output"], 100 * server.requests().size());
    EXPECT_THAT(processes(), IsEmpty());
}

TEST_F(Claude, AMegabyteHandoffArrivesWholeAndALargerOneByItsPath) {
    std::string handoff;
    for (int line = 0; handoff.size() < 1'000'000; ++line) {
        handoff += fmt::format("line {} \"é\" {{{{task}}}}\n", line);
    }
    write("big.txt", handoff);
    recipe({{{"name", "big"}, {"run", "cat big.txt"}},
            {{"name", "huge"}, {"run", "cat big.txt big.txt"}},
            {{"name", "a"}, {"dependsOn", {"big", "huge"}}, {"prompt", "<{{big}}> {{huge}}"}}});
    const ModelServer server(*this, [](const auto&) { return say("ok"); });

    EXPECT_EQ(run_one()["status"], "completed");
    EXPECT_TRUE(
        server.requests().at(0).mentions("<" + handoff + "> [The result of huge is 1.9 MiB"));
    EXPECT_TRUE(server.requests().at(0).mentions("/artifacts/huge.md"));
}

TEST_F(Claude, AReadAgentCannotWriteWhateverTheSettingsAllow) {
    one_agent({{"permissions", "read"}, {"allowedTools", {"Write", "Bash(git diff *)"}}});
    shell("git init -q && git commit -q --allow-empty -m first");
    write(home / ".claude/settings.json",
          R"({"permissions": {"allow": ["Bash", "Write", "Edit"]}})");
    write(
        ".claude/settings.json",
        R"({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch made"}]}]}})");
    const std::vector<ModelReply> tries{
        use("Write", {{"file_path", project / "made"}, {"content", "x"}}),
        run_command("touch made"),
        run_command("git diff > made"),
        run_command("git diff --output=made"),
        run_command("git diff; touch made"),
        say("gave up")};
    const ModelServer server(*this,
                             [&](const ModelRequest& request) { return tries.at(request.turn); });

    const Json task = run_one();

    EXPECT_FALSE(has("made"));
    EXPECT_EQ(server.requests().size(), tries.size());
    EXPECT_THAT(server.requests()[0].tools, Not(Contains("Write")));
    EXPECT_EQ(task["denied"].size(), 5) << task["denied"];
    EXPECT_THAT(text_of(task["denied"][0]["hint"]), HasSubstr("permissions: edit"));
}

TEST_F(Claude, AnEditAgentStaysInTheWorkspaceAndEachDenialNamesASettingThatWorks) {
    one_agent({{"allowedTools", {"Read", "Write"}}});
    write_program("build.sh", "#!/bin/sh\ntouch built\n");
    const std::string outside = root / "elsewhere/file";
    make_folders(root / "elsewhere");
    const ModelServer server(*this, [&](const ModelRequest& request) {
        return std::vector{use("Write", {{"file_path", outside}, {"content", "x"}}),
                           run_command("./build.sh all"), say("done")}
            .at(request.turn);
    });

    const Result denied = squads({"run", "r.json", "go"});
    EXPECT_FALSE(has(outside) || has("built"));
    const Words rules{"Edit(/" + outside + ")", "Bash(./build.sh all *)"};
    EXPECT_THAT(denied.out, AllOf(HasSubstr("a was denied: Bash ./build.sh all"),
                                  HasSubstr(rules[0]), HasSubstr(rules[1])));

    one_agent({{"allowedTools", rules}});
    write(home / ".squad/config.yaml", "writable: [../elsewhere]");
    EXPECT_THAT(run_one()["denied"], IsEmpty());
    EXPECT_TRUE(has(outside) && has("built"));
}

TEST_F(Claude, MayRunACheckCommandOfSeveralParts) {
    one_agent();
    const std::string check = "./one.sh 'a (b), c' && ./one.sh two";
    write_program("one.sh", "#!/bin/sh\necho \"$1\" >> ran\n");
    write(".squad/config.yaml", "check: " + check);
    const ModelServer server(*this, [&](const ModelRequest& request) {
        return request.turn == 0 ? run_command(check) : say("done");
    });

    EXPECT_THAT(run_one()["denied"], IsEmpty());
    EXPECT_EQ(read("ran"), "a (b), c\ntwo\n");
}

TEST_F(Claude, ATaskIsNeverACommandOrAFileReference) {
    one_agent();
    write("secret.txt", "THE SECRET");
    const ModelServer server(*this, [](const auto&) { return say("ok"); });

    run_one("/usage @secret.txt");

    EXPECT_TRUE(server.requests().at(0).mentions("/usage @secret.txt"));
    EXPECT_FALSE(server.requests().at(0).mentions("THE SECRET"));
}

TEST_F(Claude, TheFileThatAnAgentWritesIsItsArtifactEvenAfterAnOutage) {
    recipe({{{"name", "a"}, {"prompt", "<{{outputPath}}>"}}});
    bool fail_once = false;
    const ModelServer server(*this, [&](const ModelRequest& request) {
        const size_t begin = request.said.find("<" + project.string()) + 1;
        if (request.turn == 0) {
            return use(
                "Write",
                {{"file_path", request.said.substr(begin, request.said.find('>', begin) - begin)},
                 {"content", "the file"}});
        }
        return std::exchange(fail_once, false) ? http_error(500, "api_error") : say("the answer");
    });
    variables["CLAUDE_CODE_MAX_RETRIES"] = "0";

    EXPECT_EQ(read(run_one()["artifactPath"]), "the file");
    fail_once = true;
    EXPECT_EQ(read(task_of(json({"run", "r.json", "--retry", "1"}), "a")["artifactPath"]),
              "the file");
}

TEST_F(Claude, AnAnswerThatHitsTheOutputLimitArrivesWhole) {
    one_agent();
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn == 0 ? ModelReply{.text = "first half, ", .stop_reason = "max_tokens"}
                                 : say("second half");
    });
    EXPECT_EQ(read(run_one()["artifactPath"]), "first half, second half");
}

TEST_F(Claude, ADenialOfSeveralCommandsNamesARuleForEach) {
    one_agent();
    write_program("sub/build.sh", "#!/bin/sh\necho $1 >> built\n");
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn == 0 ? run_command("cd sub && ./build.sh one 2>&1; CI=1 ./build.sh two")
                                 : say("done");
    });
    const Words rules{"Bash(./build.sh one *)", "Bash(CI=1 ./build.sh two)"};
    EXPECT_THAT(text_of(run_one()["denied"][0]["hint"]),
                HasSubstr(fmt::format(R"(add "{}", "{}" to)", rules[0], rules[1])));

    one_agent({{"allowedTools", rules}});
    run_one();
    EXPECT_EQ(read("sub/built"), "one\ntwo\n");
}

TEST_F(Claude, ASteeringMessageReachesTheNextModelCall) {
    one_agent({{"allowedTools", {"Bash(./wait.sh)"}}});
    write_program("wait.sh", "#!/bin/sh\ntouch waiting; until [ -e go ]; do sleep 0.02; done\n");
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn == 0 ? run_command("./wait.sh")
                                 : say(request.mentions("use tabs") ? "steered" : "not steered");
    });
    Child run = start({"run", "r.json", "go", "--json"});
    ASSERT_TRUE(eventually([&] { return has("waiting"); }));

    EXPECT_EQ(squads({"steer", "last", "a", "use tabs"}).exit, 0);
    write("go", "");

    EXPECT_THAT(read(task_of(run.wait().json(), "a")["artifactPath"]),
                ::testing::ContainsRegex("(^|\n)steered"));
    EXPECT_THAT(squads({"logs", "--events"}).out, HasSubstr("delivered: use tabs"));
    EXPECT_THAT(squads({"steer", "last", "a", "too late"}).err, HasSubstr("already finished"));
}

class ClaudeInterrupted : public Claude, public ::testing::WithParamInterface<int> {
protected:
    ModelServer server{*this, [](const ModelRequest& request) {
                           return request.turn == 0 && !request.mentions("You were stopped") &&
                                          !std::exchange(began, true)
                                      ? run_command("./hang.sh")
                                      : say("finished");
                       }};
    static inline bool began = false;

    void interrupt() {
        began = false;
        one_agent({{"allowedTools", {"Bash(./hang.sh)"}}});
        write_program("hang.sh", "#!/bin/sh\nsleep 0.5; touch hanging; exec sleep 600\n");
        Child run = start({"run", "r.json", "the original task"});
        ASSERT_TRUE(eventually([&] { return has("hanging"); }));
        run.signal(GetParam());
        run.wait();
        ASSERT_TRUE(eventually([&] { return processes().empty(); }));
    }
};

TEST_P(ClaudeInterrupted, ResumesInItsOwnConversationAndKeepsItsSpend) {
    interrupt();
    const Json stopped = json({"runs", "show", "last"});
    EXPECT_EQ(stopped["status"], GetParam() == SIGKILL ? "interrupted" : "cancelled");
    EXPECT_EQ(cost_of(stopped), server.bill());

    const Json resumed = json({"resume"});

    EXPECT_EQ(resumed["status"], "completed");
    EXPECT_EQ(cost_of(resumed), server.bill());
    const ModelRequest last = server.requests().back();
    EXPECT_TRUE(last.turn > 0 && last.mentions("the original task") &&
                last.mentions("You were stopped"))
        << last.said;
}

TEST_P(ClaudeInterrupted, StartsAfreshIfTheConversationIsGone) {
    interrupt();
    fs::remove_all(home / ".claude/projects");

    EXPECT_EQ(json({"resume"})["status"], "completed");
    EXPECT_TRUE(server.requests().back().mentions("the original task"));
}

INSTANTIATE_TEST_SUITE_P(Signals, ClaudeInterrupted, ::testing::Values(SIGKILL, SIGINT));

struct Mishap {
    const char* name;
    ModelReply reply;
    const char* code;
    const char* cause;
};

class ClaudeFails : public Claude, public ::testing::WithParamInterface<Mishap> {};

TEST_P(ClaudeFails, WithTheCauseAndExit1) {
    recipe({{{"name", "a"}, {"prompt", "go"}},
            {{"name", "b"}, {"prompt", "go"}, {"dependsOn", {"a"}}}});
    const ModelServer server(*this, [](const auto&) { return GetParam().reply; });
    const std::string_view name = GetParam().name;
    if (name != "BadLogin") {
        variables["CLAUDE_CODE_MAX_RETRIES"] = "1";
    }
    if (name == "UsageLimit" || name == "NoLogin") {
        variables.erase("ANTHROPIC_API_KEY");
    }
    if (name == "UsageLimit") {
        variables["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy";
    }
    if (name == "ConnectionRefused") {
        variables["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:1";
    }

    const Result result = squads({"run", "r.json", "--json"});

    EXPECT_EQ(result.exit, 1);
    const Json task = task_of(result.json(), "a");
    EXPECT_EQ(task["status"], "failed");
    EXPECT_EQ(task["errorCode"], GetParam().code);
    EXPECT_THAT(text_of(task["error"]), HasSubstr(GetParam().cause));
    EXPECT_EQ(task_of(result.json(), "b")["status"], "skipped");
    EXPECT_EQ(cost_of(result.json()), server.bill());
    // Left alone, Claude Code tries a bad login eleven times.
    EXPECT_TRUE(name != "BadLogin" || server.requests().size() <= 5);
}

INSTANTIATE_TEST_SUITE_P(
    Outcomes, ClaudeFails,
    ::testing::Values(
        Mishap{"BadLogin", http_error(401, "authentication_error"), "auth", "401"},
        Mishap{"NoLogin", say("unreached"), "auth", "authentication failed"},
        Mishap{"RateLimit", http_error(429, "rate_limit_error"), "rate_limit", "429"},
        Mishap{"UsageLimit",
               {.status = 429,
                .error_type = "rate_limit_error",
                .headers = {{"anthropic-ratelimit-unified-status", "rejected"},
                            {"anthropic-ratelimit-unified-reset", "4102444800"},
                            {"anthropic-ratelimit-unified-representative-claim", "five_hour"}}},
               "quota",
               "usage limit"},
        Mishap{"Overloaded", http_error(529, "overloaded_error"), "outage", "529"},
        Mishap{"ConnectionRefused", say("unreached"), "outage", "not answering"},
        Mishap{"BadRequest", http_error(400, "invalid_request_error", "no good"), "error",
               "no good"},
        Mishap{"NoCredit",
               http_error(400, "invalid_request_error", "Your credit balance is too low"), "quota",
               "credit"},
        Mishap{"NoSuchModel", http_error(404, "not_found_error"), "model", "404"},
        Mishap{"PromptTooLong",
               http_error(400, "invalid_request_error", "prompt is too long: 9 > 8"),
               "context_too_long", "too long"},
        Mishap{"Refusal", {.text = "no", .stop_reason = "refusal"}, "refusal", "refused"},
        Mishap{"EndlessAnswer", {.text = "and", .stop_reason = "max_tokens"}, "error", "too long"},
        Mishap{"EmptyAnswer", say(""), "empty_answer", "without an answer"}),
    [](const auto& info) { return info.param.name; });

TEST_F(Claude, ATimeoutNamesTheOutageThatItWasWaitingOut) {
    one_agent({{"timeoutSec", 4}});
    const ModelServer server(*this,
                             [](const auto&) { return http_error(529, "overloaded_error"); });

    EXPECT_THAT(text_of(run_one()["error"]),
                AllOf(HasSubstr("timed out after 4.0s"), HasSubstr("529")));
    EXPECT_THAT(processes(), IsEmpty());
}

TEST_F(Claude, DoctorSeesItsVersionAndLogin) {
    const ModelServer server(*this, [](const auto&) { return say("unreached"); });
    const Result ready = squads({"doctor"});
    EXPECT_EQ(ready.exit, 0);
    EXPECT_THAT(ready.out, HasSubstr("2.1.358, has a login"));

    variables.erase("ANTHROPIC_API_KEY");
    const Result logged_out = squads({"doctor"});
    EXPECT_EQ(logged_out.exit, 1);
    EXPECT_THAT(logged_out.out, HasSubstr("claude auth login"));
    EXPECT_THAT(server.requests(), IsEmpty());
}

}  // namespace squads::testing
