// Checks, the merge queue, reviews, receipts and races.
#include "support/repository.hpp"

namespace squads::testing {

class Checked : public RepositoryTest {};

TEST_F(Checked, AFailureGoesBackToItsAgentAndOnlyMendedWorkIsMerged) {
    check("! grep -r BUG --include=*.txt .");
    const Json run =
        completed({agent("a", "[ $TRY = 1 ] && echo BUG > a.txt || sed -i s/BUG/fine/ a.txt"),
                   agent("b", "cp a.txt b.txt", {{"dependsOn", {"a"}}})},
                  {"--worktree"});

    EXPECT_THAT(seen("a.2"), AllOf(HasSubstr("Do the part of a"), HasSubstr("./a.txt:BUG")));
    EXPECT_EQ(on_branch(run, "b.txt"), "fine");
    const Json task = task_of(run, "a");
    EXPECT_EQ(task["reworks"], 1);
    const Json& receipt = task["receipt"];
    EXPECT_EQ(receipt["commit"], git("rev-parse " + branch_of(run) + "^"));
    EXPECT_EQ(fmt::format("{} {} {} {}", text_of(receipt["result"]), text_of(receipt["check"]),
                          text_of(receipt["exitStatus"]), text_of(receipt["backend"])),
              "passed ./check.sh 0 worker");
}

TEST_F(Checked, WorkThatKeepsFailingFailsItsTaskAndHoldsBackItsDependants) {
    check("[ ! -e bad ] || exit 7");
    for (const Words& where : {Words{"--worktree"}, Words{"--no-worktree"}}) {
        fs::remove(home / ".cache/a.tries");
        const Json run = this->run({agent("a", "touch bad", {{"check", "project"}, {"rework", 1}}),
                                    agent("b", "", {{"dependsOn", {"a"}}})},
                                   where);
        EXPECT_EQ(run["status"], "failed");
        EXPECT_EQ(tries("a"), 2);
        EXPECT_EQ(task_of(run, "a")["errorCode"], "check");
        EXPECT_EQ(task_of(run, "a")["receipt"]["exitStatus"], 7);
        EXPECT_EQ(task_of(run, "b")["status"], "skipped");
        EXPECT_EQ(git("branch --list 'squads/*'"), "");
    }
}

TEST_F(Checked, AProjectThatAlreadyFailsStartsNoAgent) {
    check("[ -e mended ] || { echo broken already; exit 1; }");
    const std::vector<Json> steps{agent("a", "touch mended"), agent("b", "merged mended; touch b")};

    EXPECT_THAT(text_of(task_of(run(steps), "a")["error"]),
                AllOf(HasSubstr("already failed before"), HasSubstr("broken already")));
    EXPECT_EQ(tries("a") + tries("b"), 0);
    EXPECT_EQ(checks_run(), 1);

    EXPECT_EQ(task_of(completed(steps, {"--fix-check"}), "a")["receipt"]["failedBefore"], true);
    EXPECT_THAT(seen("a.1"), HasSubstr("broken already"));
}

TEST_F(Checked, AResumeAfterMendingTheCheckoutStartsFromTheMendedOne) {
    check("[ -e mended ]");
    EXPECT_EQ(run({agent("a", "touch a")}, {"--worktree"})["status"], "failed");
    write("mended", "");
    EXPECT_EQ(json({"resume"})["status"], "completed");
}

TEST_F(Checked, ATasksOwnCheckThatFailsBeforehandIsReportedFirst) {
    recipe({agent("a", "touch made", {{"check", "test -e made"}})});
    const Result result = squads({"run", "r.json"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, HasSubstr("already fails before it begins"));
}

TEST_F(Checked, OneThatHangsIsEndedWithAllItsProcesses) {
    check("[ ! -e a ] || { setsid sleep 600 & sleep 600; }");
    write(".squad/config.yaml", read(".squad/config.yaml") + "checkTimeoutSec: 0.5\n");
    const Json task = task_of(run({agent("a", "touch a", {{"rework", 0}})}, {"--worktree"}), "a");
    EXPECT_THAT(text_of(task["error"]), HasSubstr("did not end within"));
    EXPECT_THAT(text_of(task["hint"]), HasSubstr("checkTimeoutSec"));
}

TEST_F(Checked, WorkThatWasCancelledInItsCheckIsCheckedAgainAndNotPaidForAgain) {
    check(R"([ ! -e a ] || [ -e "$SEEN/go" ] || { touch "$SEEN/held"; sleep 600; })");
    recipe({agent("a", "touch a")});
    Child child = start({"run", "r.json", "--worktree"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/held"); }));
    squads({"cancel", "last"});
    child.wait();
    write(home / ".cache/go", "");

    EXPECT_EQ(task_of(json({"resume"}), "a")["receipt"]["result"], "passed");
    EXPECT_EQ(tries("a"), 1);
}

TEST_F(Checked, TheSameTreeIsCheckedOnceAndWhatACheckLeavesIsNotCommitted) {
    check("touch litter");
    const Json run =
        completed({agent("a", "echo same > x"), agent("b", "echo same > x"), agent("c", "")});
    EXPECT_EQ(checks_run(), 2);
    EXPECT_EQ(git("diff --name-only main " + branch_of(run)), "x");
}

TEST_F(Checked, AConflictGoesBackWithTheOthersWorkAndNoMarkerIsMerged) {
    const Json run = completed({agent("a", "await b; echo A > two.txt; touch a"),
                                agent("b", R"(case $TRY in 1) tell b; merged a; echo B > two.txt;;
                                    2) cp two.txt "$SEEN/marked";; 3) echo AB > two.txt;; esac)")});

    EXPECT_THAT(seen("b.2"),
                AllOf(HasSubstr("conflict"), HasSubstr("two.txt"), HasSubstr("a: The job")));
    EXPECT_THAT(seen("marked"), HasSubstr("A\n=======\nB\n"));
    EXPECT_EQ(on_branch(run, "two.txt"), "AB");
}

TEST_F(Checked, WorkThatFailsOnlyInCombinationIsToldSo) {
    check("! [ -e a -a -e b ]");
    const Json run =
        completed({agent("a", "await b; touch a"),
                   agent("b", "if [ $TRY = 1 ]; then tell b; merged a; touch b; else mv b c; fi")});
    EXPECT_THAT(seen("b.2"), HasSubstr("pass by themselves"));
    EXPECT_EQ(git("diff --name-only main " + branch_of(run)), "a\nc");
}

TEST_F(Checked, ACommandThatConflictsIsRunAgainOnTheNewBranch) {
    const Json step{{"run", "echo $SQUADS_AGENT >> two.txt; sleep 0.2"}};
    std::vector<Json> steps(3, step);
    for (size_t number = 0; number < steps.size(); ++number) {
        steps[number]["name"] = fmt::format("s{}", number);
    }
    EXPECT_THAT(split(on_branch(completed(steps, {"--worktree"}), "two.txt"), '\n'),
                ::testing::UnorderedElementsAre("two", "s0", "s1", "s2"));
}

TEST_F(Checked, AReceiptFlagsOnlyTestsThatWereThereBefore) {
    write("tests/old_test.py", "assert True\n");
    write("src/gone.spec.ts", "x\n");
    write("src/latest.py", "x\n");
    commit();
    const Json run =
        completed({agent("a", "echo > tests/old_test.py; rm src/*; touch tests/new_test.py")});
    const Json receipt = task_of(run, "a")["receipt"];
    EXPECT_EQ(receipt["result"], "unchecked");
    EXPECT_EQ(receipt["changedTests"], Json({"src/gone.spec.ts", "tests/old_test.py"}));
    EXPECT_THAT(squads({"runs", "show"}).out, HasSubstr("changed or deleted existing tests"));
}

TEST_F(Checked, AReviewSendsTheNamedStepBackAndWhatBuiltOnItRunsAgain) {
    const Json run = completed({agent("a", "echo $TRY > a.txt"), agent("other", "touch other"),
                                agent("b", "cp a.txt b.txt", {{"dependsOn", {"a"}}}),
                                agent("review", R"(case $TRY in 1) echo Looks odd;;
               2) echo 'Use two. {"verdict": "rework", "steps": ["a"]}';; 3) echo '{"verdict": "pass"}';; esac)",
                                      {{"dependsOn", {"b", "other"}},
                                       {"reviews", {"a", "other"}},
                                       {"permissions", "read"}})});

    EXPECT_THAT(seen("review.2"), HasSubstr("no verdict"));
    EXPECT_THAT(seen("a.2"), HasSubstr("Use two."));
    EXPECT_EQ(on_branch(run, "b.txt"), "2");
    EXPECT_EQ(tries("other"), 1);
}

TEST_F(Checked, AReviewThatIsNeverSatisfiedFailsTheRun) {
    const Json run =
        this->run({agent("a", "echo $TRY > a.txt"),
                   agent("review", R"(echo '{"verdict": "rework"}')",
                         {{"dependsOn", {"a"}}, {"reviews", "a"}, {"permissions", "read"}})},
                  {"--worktree"});
    EXPECT_EQ(run["status"], "failed");
    EXPECT_EQ(task_of(run, "review")["errorCode"], "review");
    EXPECT_EQ(tries("a"), 3);
    EXPECT_THAT(squads({"land", "last"}).err, HasSubstr("'review' has not approved"));
}

TEST_F(Checked, ARaceKeepsTheFirstToPassAndStopsTheRest) {
    check("! grep -r BUG --include=*.txt .");
    agent("a+worker", "echo BUG > a.txt; [ $TRY = 1 ] || { tell beaten; sleep 600; }");
    agent("a+rival", "await beaten; echo rival > a.txt");
    const Json run = completed({agent("a", ""),
                                {{"name", "b"},
                                 {"run", R"(cat a.txt "$SQUADS_ARTIFACT_DIR/a.md")"},
                                 {"dependsOn", {"a"}}}},
                               {"--race", "worker,rival"});

    EXPECT_EQ(task_of(run, "a")["backend"], "rival");
    EXPECT_EQ(task_of(run, "a+worker")["errorCode"], "outrun");
    EXPECT_THAT(read(task_of(run, "b")["artifactPath"]), HasSubstr("rival\ndone"));
    EXPECT_THAT(squads({"diff", "last", "a+worker"}).out, HasSubstr("+BUG"));
    EXPECT_EQ(squads({"land", "last"}).err, "");
    EXPECT_EQ(read("a.txt"), "rival\n");
}

TEST_F(Checked, ARacerThatHasFailedDoesNotKeepTheWinnerFromLanding) {
    agent("a+worker", "tell beaten; exit 1");
    agent("a+rival", "await beaten; sleep 0.3; touch won");
    recipe({agent("a", "")});
    const Result result =
        squads({"run", "r.json", "--race", "worker,rival", "--check", "true", "--land"});
    EXPECT_THAT(result.out, HasSubstr("completed: 1 of 1 task"));
    EXPECT_TRUE(has("won")) << result.err;
}

TEST_F(Checked, NeitherACheckNorSetUpLetsAnAgentsCodeWriteOutside) {
    write_program("build.sh", "#!/bin/sh\n");
    check("./build.sh");
    set("setup", "./build.sh");
    variables["OUTSIDE"] = fs::path(BUILD_DIR) / root.filename();  // A check may write in /tmp.
    completed(
        {agent("a", R"(echo 'printf x >> "$SEEN/built"; touch "$OUTSIDE"; true' >> build.sh)")},
        {"--worktree"});
    EXPECT_EQ(seen("built"), "xx");
    EXPECT_FALSE(fs::remove(variables["OUTSIDE"]));
}

TEST_F(Checked, ACheckOnTheCommandLineJudgesAgentsInPlaceButNoEchoedOne) {
    const std::vector<Json> steps{agent("a", "touch bad")};
    EXPECT_EQ(task_of(run(steps, {"--check", "test ! -e bad"}), "a")["errorCode"], "check");
    completed({agent("a", "", {{"check", "exit 1"}})}, {"--echo"});
}

TEST_F(Checked, ARaceNeedsTwoBackendsAndACheck) {
    recipe({agent("a", "")});
    expect_refusal({"run", "r.json", "--race", "worker"}, "two backends");
    expect_refusal({"run", "r.json", "--race", "worker,rival"}, "decided by a check");
    expect_refusal({"run", "r.json", "--race", "worker,rivl", "--check", "true"}, "rival");
}

TEST_F(Checked, ResultsCompareBackendsOnCheckedTasksAlone) {
    const Json checked{{"check", "test ! -e bad"}, {"workspace", "worktree"}};
    run({agent("a", "[ $TRY = 2 ] && rm bad || touch bad", checked)});
    run({agent("b", "touch bad", checked)});
    run({agent("c", "touch c", checked)}, {"--backend", "rival"});
    run({agent("d", "touch d")}, {"--backend", "rival"});

    Words rows;
    for (const Json results = json({"results", "--by", "backend"});
         const Json& row : results["backends"]) {
        rows.push_back(fmt::format("{} {} {} {}", text_of(row["backend"]), text_of(row["checked"]),
                                   text_of(row["passRate"]), text_of(row["reworks"])));
    }
    EXPECT_THAT(rows, ElementsAre("rival 1 1.0 0", "worker 2 0.5 3"));
}

TEST_F(Checked, AChangeThatIsInNoTreeIsCheckedAllTheSame) {
    const Json spoilt =
        run({agent("a", "echo BROKEN > state.log")}, {"--check", "! grep -s BROKEN state.log"});
    EXPECT_EQ(task_of(spoilt, "a")["errorCode"], "check");
    completed({agent("b", "touch b; [ $TRY = 1 ] || touch needed.log")},
              {"--worktree", "--check", "[ ! -e b ] || [ -e needed.log ]"});
}

TEST_F(Checked, WhatACheckMendsInTheTasksFilesIsWhatIsCommitted) {
    check("sed -i s/bad/good/ *.txt; echo litter >> one.txt");
    const Json run = completed({agent("a", "echo bad > two.txt")}, {"--worktree"});
    EXPECT_EQ(on_branch(run, "two.txt"), "good");
    EXPECT_EQ(git("diff --name-only main " + branch_of(run)), "two.txt");
}

TEST_F(Checked, ABinaryFileThatAConflictDroppedHasToBeMadeAgain) {
    const Json run = this->run(
        {agent("a", "await b; printf '\\0a' > x.bin"),
         agent("b", "[ $TRY != 1 ] || { tell b; merged x.bin; printf '\\0b' > x.bin; }")});
    EXPECT_THAT(seen("b.2"), HasSubstr("binary"));
    EXPECT_THAT(text_of(task_of(run, "b")["error"]), HasSubstr("x.bin"));
    EXPECT_EQ(git(fmt::format("show refs/squads/{}/earlier/b-1:x.bin", text_of(run["id"]))),
              std::string("\0b", 2));
}

TEST_F(Checked, AReadersOwnWishForTheProjectsCheckIsMet) {
    check("exit 1");
    EXPECT_EQ(run({agent("a", "", {{"permissions", "read"}, {"check", "project"}})})["status"],
              "failed");
}

}  // namespace squads::testing
