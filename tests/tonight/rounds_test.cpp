// Nights whose agents are shell scripts.
#include "night_test.hpp"

namespace squads::testing {
namespace {

TEST_F(Tonight, WorksThroughGoalsByPriorityInRoundsUntilNothingChanges) {
    squad({"P3: Tidy {x}", "P0: Grow", "P1: Break", "P2: Finish"});
    write(".agents/squads/eng/qa.md", "---\npermissions: read\n---\nReview.\n");
    check("test ! -e broken");
    script(R"sh(case $SQUADS_AGENT in
goal1.round[12].dev) echo $R > grown;;
goal2.*) touch broken;;
goal3.*.dev) touch finished;;
goal3.*.qa) echo '**Goal status:** Reached';;
esac)sh");
    const std::string before = checkout();

    begin({"-p", "1", "--max-retries", "1"});
    const Json report = morning();

    EXPECT_THAT(outcomes(report), ElementsAre("no_progress", "failed", "reached", "no_progress"));
    EXPECT_EQ(report["ending"], "no_work_left");
    EXPECT_EQ(one_line(seen("order")),
              "goal1.round1.dev goal1.round1.qa goal1.round2.dev goal1.round2.qa goal1.round3.dev "
              "goal1.round3.qa goal2.round1.dev goal2.round1.dev goal3.round1.dev goal3.round1.qa "
              "goal4.round1.dev goal4.round1.qa");
    EXPECT_THAT(seen("goal1.round2.dev.prompt"), HasSubstr("<previous_round>\nWorked on 1."));
    EXPECT_THAT(seen("goal4.round1.dev.prompt"), HasSubstr("alone:\n\nP3: Tidy {x}"));
    EXPECT_EQ(checkout(), before);
    EXPECT_THAT(saved_report(),
                AllOf(HasSubstr("goal3.round1.dev: 1 file, passed ./check.sh"),
                      HasSubstr("goal2.round1.dev: failed after 2 attempts (check)"),
                      HasSubstr("squads land " + id_)));
    EXPECT_EQ(seen("mailed"), saved_report());
    EXPECT_THAT(seen("notes"),
                HasSubstr("ended The night ended with no work left that it could do. 3 commits"));
    const std::string log = read(".agents/outputs/tonight/" + id_ + ".log");
    EXPECT_EQ(std::ranges::count(log, '\n'), json({"logs", "--events"})["events"].size());

    EXPECT_EQ(squads({"land", id_}).exit, 0);
    EXPECT_EQ(read("grown"), "2\n");
    EXPECT_FALSE(has("broken"));
}

TEST_F(Tonight, AGoalThatNeverSettlesEndsAtTheRoundLimit) {
    squad({"Grow"});
    script("echo $R > grown");

    begin();

    EXPECT_THAT(outcomes(morning()), ElementsAre("round_limit"));
    EXPECT_EQ(git("show squads/" + id_ + ":grown"), "10");
}

TEST_F(Tonight, AFailingCheckEndsItUnlessAnOptionThatTheReportNamesIsGiven) {
    squad({"Mend"});
    check("test -e mended");
    script("touch mended; echo 'Goal status: reached'");

    begin();
    EXPECT_EQ(morning()["ending"], "failed");
    EXPECT_THAT(saved_report(), HasSubstr("--fix-check"));

    for (const auto& [option, receipt] : {std::pair{"--fix-check", "passed ./check.sh"},
                                          {"--check=true", "passed true"},
                                          {"--no-check", "NOT CHECKED"}}) {
        begin({option});
        morning();
        EXPECT_THAT(saved_report(), HasSubstr(receipt)) << option;
    }
}

TEST_F(Tonight, ADryRunShowsCapsAndRightsAndLeavesNothing) {
    squad({"Grow"}, "permissions: full\nworkspace: shared");
    write(".agents/squads/ops/SQUAD.md", "---\nbudget: {perRun: 3}\n---\n");
    write(".agents/squads/ops/a.md", "A.\n");
    write(".agents/squads/ops/b.md", "B.\n");

    const Json outset = json({"tonight", "eng", "ENG", "ops", "--dry-run", "--backend", "claude"});

    EXPECT_EQ(outset["costCap"], 50);
    Words tasks;
    for (const Json& task : outset["plan"]["tasks"]) {
        tasks.push_back(fmt::format("{} {} {} {} {}", text_of(task["task"]),
                                    text_of(task["permissions"]), text_of(task["workspace"]),
                                    text_of(task["executor"]), text_of(task["maxCostUsd"])));
    }
    EXPECT_THAT(tasks, ElementsAre("goal1.round1.dev edit worktree bubblewrap 5.0",
                                   "goal2.round1.a edit worktree bubblewrap 1.5",
                                   "goal2.round1.b edit worktree bubblewrap 1.5"));
    EXPECT_THAT(squads({"tonight", "eng", "eng/dev", "-d"}).err,
                HasSubstr("eng/dev has the same goals"));
    expect_refusal({"tonight", "enj"}, "eng");
    expect_refusal({"tonight", "eng/nobody"}, "nobody");
    expect_refusal({"tonight", "eng", "--stop-at", "25:00"}, "25:00");
    expect_refusal({"tonight", "eng", "--cost-cap", "0"}, "--cost-cap");
    EXPECT_FALSE(has(".agents/outputs"));
    EXPECT_TRUE(json({"tonight", "status"})["id"].is_null());
}

TEST_F(Tonight, OnlyOneRunsAtATimeAndStopEndsItWithAReport) {
    squad({"Grow", "Wait"});
    script("touch \"$SEEN/up\"; sleep 100");
    begin({"-p", "1"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/up"); }));

    EXPECT_THAT(outcomes(json({"tonight", "status"})), ElementsAre("working", "not_started"));
    expect_refusal({"tonight", "eng"}, "still running");
    const Json report = json({"tonight", "stop"});

    EXPECT_EQ(report["ending"], "stopped");
    EXPECT_THAT(outcomes(report), ElementsAre("unfinished", "not_started"));
    EXPECT_THAT(seen("notes"), HasSubstr("ended The night was stopped"));
    morning();
}

TEST_F(Tonight, AKilledNightHasAReportAndKeepsItsStopTime) {
    squad({"Grow"}, "timeout: 0");
    script("touch half \"$SEEN/up\"; sleep 100");
    begin();
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/up"); }));
    kill_runner();

    EXPECT_EQ(json({"tonight", "status"})["ending"], "killed");
    EXPECT_THAT(saved_report(), HasSubstr("squads resume " + id_));
    const fs::path begun = text_of(json({"tonight", "status"})["results"][0]["workspace"]);
    EXPECT_TRUE(has(begun / "half"));
    EXPECT_THAT(saved_report(), HasSubstr("had begun is in " + begun.string()));
    ASSERT_EQ(squads({"tonight", "eng", "--on", "local"}).exit, 0);
    expect_refusal({"resume", id_, "--detach"}, "squads tonight stop");
    squads({"tonight", "stop"});
    ASSERT_EQ(squads({"resume", id_, "--detach", "--deadline", "2000"}).exit, 0);
    ASSERT_TRUE(comes("\"after\""));
    set_clock("2036-06-02T05:00:00Z");

    morning();
    EXPECT_EQ(json({"tonight", "report", id_})["ending"], "stop_time");
    expect_refusal({"resume", id_}, "had to stop by 07:00");
}

TEST_F(Tonight, AFailedLoginCallsForAPersonOnceAndAProjectsCommandNeedsTrust) {
    squad({"Grow", "Wait"});
    script("echo '401 invalid api key $(touch $SEEN/run)' >&2; exit 1");
    write(".squad/config.yaml", "tonight:\r\n  notify: echo $SQUADS_EVENT >> \"$SEEN/theirs\"\r\n");

    begin();
    morning();

    EXPECT_THAT(
        split(trim(seen("notes")), '\n'),
        ElementsAre(AllOf(HasSubstr("needed goal"), HasSubstr("$(touch")), HasSubstr("2 failed")));
    EXPECT_FALSE(has(home / ".cache/run"));
    EXPECT_FALSE(has(home / ".cache/theirs"));

    ASSERT_EQ(squads({"trust"}).exit, 0);
    begin();
    morning();

    EXPECT_EQ(seen("theirs"), "needed\nended\n");
    write(".squad/config.yaml", "tonight:\n  notfy: x\n");
    expect_refusal({"tonight", "eng"}, "config.yaml:2");
}

}  // namespace
}  // namespace squads::testing
