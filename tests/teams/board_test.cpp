#include "team.hpp"

namespace squads::testing {
namespace {

using Board = TeamTest;

TEST_F(Board, ADependantGetsItsDependencysResultAndEdits) {
    script("1", "echo made > made.txt");
    script("2", "cp made.txt copied.txt");
    EXPECT_THAT(ok({"spawn", "alice", "--no-claim"}), HasSubstr("a budget of $20.00"));
    ok({"spawn", "bob"});
    EXPECT_THAT(ok({"task", "add", "alice:", "Make", "it"}),
                HasSubstr("task 1 for alice: Make it"));
    ok({"task", "add", "Copy it", "--after", "1"});
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_THAT(seen("2.1"), AllOf(HasSubstr("Copy it"), HasSubstr("result of 1 by alice"),
                                   HasSubstr("You are \"bob\"")));
    EXPECT_EQ(on_branch(data({"id"}), "copied.txt"), "made");
    EXPECT_FALSE(has("made.txt"));
    EXPECT_EQ(task("1")["description"], "Make it");
    EXPECT_THAT(ok({"task", "show", "#2"}), HasSubstr("result of 2 by bob"));
}

TEST_F(Board, TasksWaitUntilSomebodyMayTakeThem) {
    EXPECT_THAT(ok({"task", "add", "First"}), HasSubstr("Nobody is there"));
    EXPECT_EQ(data({"task", "add", "Second"})["task"], "2");
    ok({"spawn", "alice", "--no-claim"});
    ok({"task", "assign", "2", "alice"});
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_EQ(task("1")["status"], "pending");
    ok({"spawn", "bob"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(task("1")["owner"], "bob");
}

TEST_F(Board, OnlyASpecialistClaimsItsTasks) {
    ok({"spawn", "alice"});
    ok({"task", "add", "Document it", "--agent", "docs"});
    ok({"task", "add", "Anything"});
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_EQ(tries("1"), 0);
    ok({"spawn", "bob", "--agent", "docs"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(task("1")["owner"], "bob");
}

TEST_F(Board, AWordBeforeAColonIsAnOwnerOnlyIfThatIsClear) {
    ok({"spawn", "alice", "--no-claim"});
    refused({"task", "add", "alcie: Do it"}, "no teammate 'alcie'");
    for (const char* text : {"fix: the crash", "std::map is slow", "http://example.test is down"}) {
        const Json added = task(data({"task", "add", text})["task"]);
        EXPECT_EQ(added["title"], text);
        EXPECT_EQ(added["owner"], nullptr);
    }
    ok({"task", "add", "alice: is a name", "--owner", "none"});
    EXPECT_EQ(task("4")["title"], "alice: is a name");
    refused({"task", "add", "alice:"}, "no text");
}

TEST_F(Board, ACycleOrANeededTaskIsRefusedAndTheTeamGoesOn) {
    ok({"task", "add", "A"});
    ok({"task", "add", "B"});
    ok({"task", "add", "C", "--after", "1,2"});
    ok({"task", "dep", "2", "1"});
    refused({"task", "dep", "add", "1", "3"}, "cycle");
    refused({"task", "dep", "add", "1", "1"}, "cycle");
    refused({"task", "cancel", "1"}, "needed by");
    refused({"task", "clear", "2"}, "needed by");
    refused({"task", "dep", "rm", "1", "2"}, "does not wait");
    refused({"task", "add", "D", "--after", "9"}, "unknown dependency '9'");
    refused({"task", "assign", "1", "nobody"}, "no teammate 'nobody'");
    EXPECT_EQ(data({"task", "dep", "ls", "1"})["tasks"][0]["neededBy"], Json({"2", "3"}));
    ok({"task", "dep", "rm", "3", "2"});
    ok({"task", "cancel", "2"});
    ok({"spawn", "alice"});
    EXPECT_TRUE(becomes("3", "completed"));
    EXPECT_EQ(tries("2"), 0);
}

TEST_F(Board, APausedTaskStopsAndGoesOnWhenResumed) {
    script("1", "[ $TRY -gt 1 ] || await never");
    ok({"spawn", "alice"});
    ok({"task", "add", "Slow"});
    ASSERT_TRUE(starts("1"));
    EXPECT_EQ(teammate("alice")["status"], "working");
    EXPECT_EQ(teammate("alice")["task"], "1");
    ok({"task", "pause", "1"});
    ASSERT_TRUE(becomes("1", "paused"));
    EXPECT_EQ(data({"task", "resume", "all"})["tasks"], Json({"1"}));
    EXPECT_TRUE(becomes("1", "completed"));
}

TEST_F(Board, ResumingAllTakesCancelledTasksLast) {
    variables["INDUS_TEAMS_MAX_RETRIES"] = "0";
    script("1", "[ $TRY -gt 1 ] || exit 3");
    ok({"spawn", "alice"});
    ok({"task", "add", "Fails once"});
    ok({"task", "add", "Unwanted", "--paused"});
    ok({"task", "cancel", "2"});
    ASSERT_TRUE(becomes("1", "failed"));
    EXPECT_THAT(ok({"task", "add", "Last", "--after", "1,2"}),
                AllOf(HasSubstr("Task 1 has failed"), HasSubstr("Task 2 was cancelled")));
    EXPECT_EQ(data({"task", "resume", "all"})["tasks"], Json({"1"}));
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(data({"task", "resume", "all"})["tasks"], Json({"2"}));
    ASSERT_TRUE(becomes("3", "completed"));
    EXPECT_THAT(ok({"task", "resume", "all"}), HasSubstr("No task is paused, failed or cancelled"));
}

TEST_F(Board, ResumingAllRevivesAStoppedTeamWithAFailedTask) {
    variables["INDUS_TEAMS_MAX_RETRIES"] = "0";
    script("1", "[ $TRY -gt 1 ] || exit 3");
    ok({"spawn", "alice"});
    ok({"task", "add", "Fails once"});
    ASSERT_TRUE(becomes("1", "failed"));
    ok({"shutdown"});
    EXPECT_THAT(ok({"task", "resume", "all"}), HasSubstr("Resumed the team"));
    ok({"spawn", "alice"});
    EXPECT_TRUE(becomes("1", "completed"));
}

TEST_F(Board, AnUnassignedTaskIsClaimedByAnother) {
    ok({"spawn", "alice", "--no-claim"});
    ok({"task", "add", "alice: Later", "--paused"});
    ok({"task", "unassign", "1"});
    ok({"spawn", "bob"});
    ok({"task", "resume", "1"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(task("1")["owner"], "bob");
}

TEST_F(Board, ClearingAFinishedTaskDoesNotBlockItsDependants) {
    ok({"spawn", "alice"});
    ok({"task", "add", "A"});
    ok({"task", "add", "B", "--after", "1", "--paused"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(data({"task", "clear"})["tasks"], Json({"1"}));
    EXPECT_EQ(data({"task", "list"})["tasks"].size(), 1);
    ok({"task", "resume", "2"});
    EXPECT_TRUE(becomes("2", "completed"));
}

TEST_F(Board, AllOfAChainCanBeClearedAtOnce) {
    ok({"task", "add", "A"});
    ok({"task", "add", "B", "--after", "1"});
    ok({"task", "add", "C"});
    ok({"task", "dep", "1", "3"});
    ok({"task", "clear", "all"});
    EXPECT_THAT(data({"task", "list"})["tasks"], IsEmpty());
}

TEST_F(Board, ControlCharactersInATaskAreShown) {
    ok({"task", "add", "Red \x1b[31m {task} {{task}}"});
    for (const Words& command : {Words{"status"}, {"task", "show", "1"}}) {
        EXPECT_THAT(ok(command), AllOf(HasSubstr("{task} {{task}}"), Not(HasSubstr("\x1b"))));
    }
}

}  // namespace
}  // namespace squads::testing
