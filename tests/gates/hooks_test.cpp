// Quality hooks, on teams whose agents are shell scripts.
#include "assistants/live_team.hpp"
#include "support/repository.hpp"

namespace squads::testing {

class QualityHooks : public RepositoryTest {
protected:
    QualityHooks() { variables["INDUS_TEAMS_HOOKS_ENABLED"] = "1"; }

    void TearDown() override {
        team.reset();
        RepositoryTest::TearDown();
    }

    // One of the user's own.
    void hook(const std::string& event, const std::string& script) {
        write(home / ".squad/hooks" / ("on_" + event + ".sh"), script + "\n");
    }

    void policy(const std::string& settings) {
        write(".squad/config.yaml", "team: {maxRetries: 0, hooks: {" + settings + "}}\n");
    }

    void hire(const std::string& script = "echo $TRY > made-$TRY.txt") {
        agent("ann", script);
        team->command({"spawn", "ann"});
    }

    Json add(const std::string& text = "THE TASK") { return team->command({"task", "add", text}); }

    Words task_names() {
        Words names;
        for (const Json& task : team->tasks()) {
            names.push_back(task["task"]);
        }
        return names;
    }

    std::vector<Json> logs() {
        const fs::path folder = fs::path(text_of(team->command({"id"})["runDir"])) / "hook-logs";
        std::vector<Json> all;
        for (const std::string& name : names_in(folder)) {
            all.push_back(parse_json(read(folder / name)));
        }
        return all;
    }

    std::string merged_files() {
        return shell("git ls-tree --name-only " + branch_of(team->command({"id"}))).out;
    }

    bool warns(const std::string& text) {
        return eventually([&] { return team->events().find(text) != std::string::npos; });
    }

    std::optional<LiveTeam> team{*this};
};

TEST_F(QualityHooks, AreOffUnlessEnabled) {
    variables.erase("INDUS_TEAMS_HOOKS_ENABLED");
    hook("task_completed", "touch $SEEN/ran");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_FALSE(has(home / ".cache/ran"));
}

TEST_F(QualityHooks, RunInTheTasksWorktreeBeforeItIsMergedAndItsDependantsStart) {
    hook("task_completed", R"(ls made-* > $SEEN/files.$PI_TEAMS_TASK_ID
until [ -e $SEEN/go ]; do sleep 0.01; done; echo LOOKED)");
    hire();
    add();
    team->command({"task", "add", "Next", "--after", "1"});
    ASSERT_TRUE(eventually([&] { return seen("files.1") == "made-1.txt\n"; }));
    EXPECT_THAT(merged_files(), Not(HasSubstr("made-1.txt")));
    EXPECT_EQ(team->task("2")["status"], "blocked");

    write(home / ".cache/go", "");

    ASSERT_TRUE(team->reaches("2", "completed"));
    ASSERT_EQ(logs().size(), 2);
    const Json log = logs()[1];
    EXPECT_EQ(log["invocation"]["task"]["blockedBy"], Json::array({"1"}));
    EXPECT_EQ(log["result"]["stdout"], "LOOKED\n");
    EXPECT_EQ(log["result"]["exitCode"], 0);
}

TEST_F(QualityHooks, AreToldOfAnyTaskAsTextInBothSpellings) {
    hook("task_completed", R"(printf %s "$PI_TEAMS_HOOK_CONTEXT_JSON" > $SEEN/json.$PI_TEAMS_TASK_ID
printf %s "$INDUS_TEAMS_TASK_SUBJECT" > $SEEN/subject.$INDUS_TEAMS_TASK_ID
echo $PI_TEAMS_HOOK_EVENT $INDUS_TEAMS_MEMBER $PI_TEAMS_TASK_STATUS $PI_TEAMS_TEAM_ID > $SEEN/flat)");
    hire();
    Dice dice(6);
    for (int number = 1; number <= 8; ++number) {
        const std::string name = std::to_string(number);
        const std::string text =
            "a" + dice.text({"$(touch x)", "`", "'", "\"", "\\", "{}", "é", "%s", ";"}, 12);
        add(text);

        ASSERT_TRUE(team->reaches(name, "completed"));
        const Json context = parse_json(seen("json." + name));
        EXPECT_EQ(seen("subject." + name), text);
        EXPECT_EQ(context["task"]["subject"], text);
        EXPECT_EQ(context["task"]["description"], text);
        EXPECT_EQ(context["version"], 1);
    }
    EXPECT_EQ(seen("flat"),
              "task_completed ann completed " + text_of(team->command({"id"})["id"]) + "\n");
}

TEST_F(QualityHooks, AnExecutableComesBeforeAShellScriptAndThatBeforeJavaScript) {
    variables.erase("INDUS_TEAMS_HOOKS_ENABLED");
    variables.insert({{"PI_TEAMS_HOOKS_ENABLED", "1"}, {"PI_TEAMS_ROOT_DIR", "~/teams"}});
    install_assistant(*this, "node");
    const fs::path folder = home / "teams/_hooks";
    write_program(folder / "on_task_completed", "#!/bin/sh\necho bare > $SEEN/completed\n");
    write(folder / "on_task_completed.sh", "echo sh > $SEEN/completed\n");
    write(folder / "on_idle", "not executable");
    write(folder / "on_idle.mjs",
          "import fs from 'node:fs'; fs.writeFileSync(`${process.env.SEEN}/idle`, "
          "process.env.PI_TEAMS_MEMBER + process.env.PI_TEAMS_TASK_ID);");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_EQ(seen("completed"), "bare\n");
    EXPECT_TRUE(eventually([&] { return seen("idle") == "annundefined"; }));
}

TEST_F(QualityHooks, WarnLetsTheTaskCompleteAfterATimeout) {
    policy("timeoutMs: 100");
    hook("task_completed", "sleep 600");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_TRUE(warns("the hook on_task_completed timed out")) << team->events();
    EXPECT_EQ(logs().at(0)["result"]["timedOut"], true);
    EXPECT_THAT(merged_files(), HasSubstr("made-1.txt"));
}

TEST_F(QualityHooks, ReopenSendsTheOutputBackUntilTheHookPasses) {
    policy("failureAction: reopen");
    hook("task_completed", "[ -e made-3.txt ] || { echo NOT YET >&2; exit 1; }");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_EQ(tries("ann"), 3);
    EXPECT_THAT(seen("ann.2"), HasSubstr("NOT YET"));
}

TEST_F(QualityHooks, PastTheLimitTheTaskFailsUnmergedAndTheVariableOverridesConfig) {
    policy("failureAction: reopen, maxReopensPerTask: 9");
    variables["INDUS_TEAMS_HOOKS_MAX_REOPENS_PER_TASK"] = "4";
    hook("task_completed", "echo NEVER; exit 3");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "failed"));
    EXPECT_EQ(tries("ann"), 5);
    EXPECT_EQ(team->task("1")["errorCode"], "hook");
    EXPECT_THAT(text_of(team->task("1")["error"]), HasSubstr("status 3: NEVER"));
    EXPECT_THAT(merged_files(), Not(HasSubstr("made-")));
}

TEST_F(QualityHooks, TheCountOfReopensOutlivesTheRunner) {
    policy("failureAction: reopen, maxReopensPerTask: 1");
    hook("task_completed", "exit 1");
    hire("[ $TRY != 2 ] || { tell held; sleep 600; }");
    add();
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/held"); }));

    squads({"cancel", "last"});
    squads({"resume", "--detach"});

    ASSERT_TRUE(team->reaches("1", "failed"));
    EXPECT_EQ(logs().size(), 2);
}

TEST_F(QualityHooks, FollowUpsGoToTheMemberAndStopAtTheLimit) {
    policy("failureAction: followup, maxReopensPerTask: 2");
    hook("task_completed", "echo THE FAULT; exit 1");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1.fix.fix", "completed"));
    EXPECT_THAT(task_names(), ElementsAre("1", "1.fix", "1.fix.fix"));
    EXPECT_EQ(team->task("1.fix")["owner"], "ann");
    EXPECT_THAT(seen("ann.2"), AllOf(HasSubstr("THE FAULT"), HasSubstr("THE TASK")));
    EXPECT_TRUE(warns("no further follow-up")) << team->events();
}

TEST_F(QualityHooks, AFollowUpForTheLeadWaitsUnowned) {
    policy("failureAction: followup, followupOwner: lead");
    hook("task_completed", "exit 1");
    hire();
    add();

    ASSERT_TRUE(team->reaches("1.fix", "paused"));
    EXPECT_EQ(team->task("1.fix")["owner"], nullptr);
}

TEST_F(QualityHooks, ReopenWithAFollowUpAddsItOnceForAnyone) {
    policy("failureAction: reopen_followup, followupOwner: none");
    hook("task_completed", "[ $PI_TEAMS_TASK_ID != 1 ] || [ -e made-3.txt ]");
    variables["INDUS_TEAMS_DEFAULT_AUTO_CLAIM"] = "0";
    hire();
    add("ann: THE TASK");

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_EQ(tries("ann"), 3);
    EXPECT_THAT(task_names(), ElementsAre("1", "1.fix"));
    EXPECT_EQ(team->task("1.fix")["status"], "pending");
    EXPECT_EQ(team->task("1.fix")["owner"], nullptr);
}

TEST_F(QualityHooks, AFailedTaskIsReopenedUpToTheLimit) {
    policy("failureAction: reopen, maxReopensPerTask: 2");
    hook("task_failed", "exit 1");
    hire("exit 1");
    add();

    ASSERT_TRUE(eventually([&] { return logs().size() == 3; })) << team->events();
    ASSERT_TRUE(team->reaches("1", "failed"));
    EXPECT_EQ(tries("ann"), 3);
    EXPECT_EQ(logs()[2]["reopened"], false);
    EXPECT_EQ(logs()[2]["invocation"]["task"]["status"], "pending");
}

TEST_F(QualityHooks, AFailingIdleHookAddsOneFollowUp) {
    policy("failureAction: followup");
    hook("idle", "echo UNTIDY; exit 1");
    hire();
    add();

    ASSERT_TRUE(team->reaches("ann.idle.fix", "completed"));
    ASSERT_TRUE(eventually([&] { return logs().size() >= 2; }));
    EXPECT_THAT(task_names(), ::testing::UnorderedElementsAre("1", "ann.idle.fix"));
    EXPECT_EQ(logs()[0]["invocation"]["task"], nullptr);
}

TEST_F(QualityHooks, TheProjectsHookNeedsTrustAndAnAgentCannotChangeIt) {
    policy("dir: gate, failureAction: reopen, maxReopensPerTask: 0");
    write_program("gate/on_task_completed", "#!/bin/sh\necho THE JUDGE; exit 1\n");
    commit();
    expect_refusal({"team", "spawn", "ann"}, "gate/on_task_completed is not trusted");
    EXPECT_THAT(squads({"trust"}).out, HasSubstr("gate/on_task_completed: a quality hook"));
    agent("ann", "echo '#!/bin/true' > gate/on_task_completed");
    team->command({"spawn", "ann", "shared"});
    add();

    ASSERT_TRUE(team->reaches("1", "failed"));
    EXPECT_EQ(read("gate/on_task_completed"), "#!/bin/true\n");
    EXPECT_THAT(text_of(team->task("1")["error"]), HasSubstr("THE JUDGE"));
    EXPECT_THAT(squads({"trust", "--dry-run"}).out, HasSubstr("Not trusted gate/"));
}

TEST_F(QualityHooks, AFolderThatTheProjectNamesOrHoldsNeedsTrustWhereverItIs) {
    write(root / "far/_hooks/on_task_completed.sh", "touch $SEEN/ran\n");
    write(".squad/hooks/on_idle.sh", "true\n");
    expect_refusal({"team", "spawn", "ann"}, "on_idle.sh is not trusted");
    for (const char* config : {"team: {rootDir: ../far}", "team: {hooks: {dir: ../far/_hooks}}"}) {
        write(".squad/config.yaml", config);
        expect_refusal({"team", "spawn", "ann"}, "on_task_completed.sh is not trusted");
    }

    squads({"trust"});
    hire();
    add();

    ASSERT_TRUE(team->reaches("1", "completed"));
    EXPECT_TRUE(has(home / ".cache/ran"));
}

TEST_F(QualityHooks, BadSettingsAreRefusedAndAnEmptyFolderIsPointedOut) {
    for (const auto& [settings, cause] :
         {std::pair{"failureAction: reopn", "Did you mean 'reopen'?"},
          {"timeout: 5", "config.yaml:1: unknown key 'timeout'"},
          {"maxReopensPerTask: -1", "'maxReopensPerTask' must be"},
          {"enabled: maybe", "'enabled' must be true or false"}}) {
        policy(settings);
        expect_refusal({"team", "spawn", "ann"}, cause);
    }
    policy("");
    variables["PI_TEAMS_HOOK_TIMEOUT_MS"] = "soon";
    expect_refusal({"team", "spawn", "ann"}, "'PI_TEAMS_HOOK_TIMEOUT_MS' must be a number");
    variables.erase("PI_TEAMS_HOOK_TIMEOUT_MS");

    EXPECT_THAT(squads({"team", "spawn", "ann"}).err, HasSubstr("there is no on_idle"));
}

}  // namespace squads::testing
