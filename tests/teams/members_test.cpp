#include "team.hpp"

namespace squads::testing {
namespace {

using Members = TeamTest;

TEST_F(Members, ReadingOrBadInputStartsNothing) {
    for (const Words& command :
         {Words{"status"}, {"id"}, {"inbox"}, {"task", "list"}, {"dm", "a", "hi"}, {"cleanup"}}) {
        refused(command, "no team");
    }
    refused({"spawn", "lead"}, "cannot name a teammate");
    refused({"spawn", "../x"}, "cannot name a teammate");
    refused({"spawn", "alice", "worktre"}, "Did you mean 'worktree'");
    refused({"spawn", "alice", "shared", "worktree"}, "not both");
    refused({"spawn", "alice", "--backend", "nothing"}, "no backend 'nothing'");
    refused({"spawn", "alice", "--agent", "bakend"}, "Did you mean 'backend'");
    refused({"spawn", "alice", "branch"}, "no conversation");
    refused({"task", "add", "alice: Do it"}, "no teammate 'alice'");
    EXPECT_THAT(data({"list"})["teams"], IsEmpty());
}

TEST_F(Members, CommandsAtOnceMakeOneTeam) {
    std::vector<Child> children;
    for (int count = 0; count < 6; ++count) {
        children.push_back(start(count % 2 == 0 ? Words{"team", "spawn"}
                                                : Words{"team", "task", "add", "A", "--paused"}));
    }
    for (Child& child : children) {
        const Result result = child.wait();
        EXPECT_EQ(result.exit, 0) << result.err;
    }
    EXPECT_EQ(data({"list"})["teams"].size(), 1);
    EXPECT_EQ(data({"status"})["teammates"].size(), 3);
    EXPECT_EQ(data({"status"})["tasks"].size(), 3);
}

TEST_F(Members, ASharedTeammateEditsTheCheckout) {
    script("1", "echo made > made.txt");
    ok({"spawn", "alice", "fresh", "shared", "--backend", "rival"});
    refused({"spawn", "Alice"}, "already");
    ok({"task", "add", "Make it"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(read("made.txt"), "made\n");
    EXPECT_EQ(teammate("alice")["backend"], "rival");
}

TEST_F(Members, ATeamWorksWithoutGit) {
    fs::remove_all(project / ".git");
    script("1", "echo made > made.txt");
    refused({"spawn", "alice", "worktree"}, "git");
    ok({"spawn", "alice"});
    ok({"task", "add", "Make it"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(data({"cleanup"})["status"], "completed");
    EXPECT_TRUE(has("made.txt"));
}

TEST_F(Members, APlanIsSentBackAndThenApproved) {
    script("1", "echo $TRY > made.txt; echo \"plan number $TRY\"");
    ok({"spawn", "alice", "plan"});
    refused({"plan", "approve", "alice"}, "no plan of alice");
    ok({"task", "add", "Make it"});
    ASSERT_TRUE(becomes("1", "paused"));
    EXPECT_THAT(ok({"status"}), HasSubstr("plan number 1"));
    EXPECT_EQ(teammate("alice")["status"], "asking");
    ok({"plan", "reject", "alice", "Think", "again"});
    ASSERT_TRUE(starts("1", 2) && becomes("1", "paused"));
    EXPECT_THAT(seen("1.2"), HasSubstr("Think again"));
    ok({"plan", "approve", "alice"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(on_branch(data({"id"}), "made.txt"), "3");
}

TEST_F(Members, AnAgentCannotActAsTheLead) {
    script("1", fmt::format("cd {}; {} team budget 900 2> \"$SEEN/refusal\"",
                            shell_quote(project.string()), program));
    ok({"spawn", "alice", "--budget", "3"});
    ok({"task", "add", "Try it"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_THAT(seen("refusal"), HasSubstr("error"));
    EXPECT_EQ(data({"budget"})["budgetUsd"], 3);
    EXPECT_EQ(data({"budget", "7.5"})["budgetUsd"], 7.5);
}

TEST_F(Members, ATeamStopsAtItsBudgetAndGoesOnWithAHigherOne) {
    const ModelServer server(*this, [](const ModelRequest&) { return say("Done"); });
    ok({"spawn", "alice", "--backend", "claude", "--model", "sonnet", "--budget", "0.0001"});
    ok({"task", "add", "First"});
    ok({"task", "add", "Second", "--after", "1"});
    ASSERT_TRUE(eventually([&] {
        return task("2")["errorCode"] == "budget" || task("1")["errorCode"] == "budget";
    })) << ok({"status"});
    EXPECT_EQ(server.requests().size(), 1);
    EXPECT_THAT(ok({"status"}), HasSubstr("squads team budget"));
    ok({"budget", "5"});
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_TRUE(server.requests().back().mentions("First"));
    EXPECT_EQ(cost_of(teammate("alice")), server.bill());
}

TEST_F(Members, ShutdownWaitsForThePresentTask) {
    script("1", "await go");
    ok({"spawn", "alice"});
    ok({"task", "add", "Slow"});
    ASSERT_TRUE(starts("1"));
    EXPECT_THAT(ok({"shutdown", "alice", "--no-wait"}), HasSubstr("leaves after"));
    Child waiting = start({"team", "shutdown", "alice"});
    tell("go");
    waiting.wait();
    EXPECT_EQ(task("1")["status"], "completed");
    EXPECT_EQ(teammate("alice")["status"], "left");
    refused({"dm", "alice", "Hello"}, "alice");
    refused({"shutdown", "alice"}, "left already");
}

TEST_F(Members, AKilledTeammatesTaskGoesToAnother) {
    script("1", "[ $SQUADS_AGENT = bob ] || await never");
    ok({"spawn", "alice"});
    ok({"task", "add", "Slow"});
    ASSERT_TRUE(starts("1"));
    ok({"spawn", "bob"});
    EXPECT_THAT(ok({"kill", "alice"}), HasSubstr("Task 1 is back"));
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_EQ(task("1")["owner"], "bob");
    EXPECT_EQ(data({"prune"})["pruned"], Json({"alice"}));
    EXPECT_THAT(teammate("alice"), IsEmpty());
    ok({"spawn", "alice"});
    EXPECT_EQ(teammate("alice")["status"], "idle");
}

TEST_F(Members, ShutdownKeepsTheBoardAndCleanupEndsIt) {
    ok({"spawn", "alice"});
    ok({"task", "add", "Later", "--paused"});
    const std::string id = data({"id"})["id"];
    EXPECT_THAT(ok({"shutdown"}),
                AllOf(HasSubstr("1 unfinished task"), HasSubstr("`squads team spawn` goes on")));
    EXPECT_EQ(data({"status"})["status"], "interrupted");
    EXPECT_EQ(data({"spawn", "bob"})["id"], id);
    EXPECT_EQ(data({"status"})["status"], "running");
    EXPECT_EQ(data({"cleanup"})["status"], "cancelled");
    refused({"task", "resume", "1"}, "has ended");
    EXPECT_NE(data({"spawn", "bob"})["id"], id);
}

TEST_F(Members, CleanupEndsATeamWhoseTaskFailed) {
    variables["INDUS_TEAMS_MAX_RETRIES"] = "0";
    script("1", "echo Broken >&2; exit 3");
    ok({"spawn", "alice"});
    ok({"task", "add", "Fail"});
    ASSERT_TRUE(becomes("1", "failed"));
    EXPECT_EQ(tries("1"), 1);
    EXPECT_THAT(ok({"status"}), HasSubstr("Broken"));
    EXPECT_EQ(data({"cleanup"})["status"], "cancelled");
}

TEST_F(Members, CleanupLosesNoWork) {
    script("1", "echo done > done.txt");
    script("2", "echo half > half.txt; touch \"$SEEN/wrote\"; await never");
    ok({"spawn", "alice"});
    ok({"task", "add", "Finish"});
    ok({"task", "add", "Begin", "--after", "1"});
    ASSERT_TRUE(eventually([&] { return fs::exists(home / ".cache/wrote"); }));
    const Json team = data({"id"});
    EXPECT_THAT(ok({"cleanup", "--force"}), HasSubstr(branch_of(team)));
    EXPECT_FALSE(fs::exists(folder_of("2")));
    EXPECT_EQ(on_branch(team, "done.txt"), "done");
    EXPECT_THAT(squads({"diff", team["id"], "2"}).out, HasSubstr("+half"));
}

TEST_F(Members, AChangeRevivesATeamAfterACrashAndReadingDoesNot) {
    ok({"spawn", "alice"});
    const std::string id = data({"id"})["id"];
    for (const pid_t process : processes()) {
        ::kill(process, SIGKILL);
    }
    ASSERT_TRUE(eventually([&] { return data({"status"})["status"] == "interrupted"; }));
    EXPECT_EQ(teammate("alice")["status"], "stopped");
    refused({"task", "add", "Go on", "--after", "9"}, "no task '9'");
    refused({"task", "add", "bob: Go on"}, "no teammate 'bob'");
    refused({"task", "resume", "9"}, "no task '9'");
    refused({"dm", "bob", "Hello"}, "no teammate 'bob'");
    EXPECT_THAT(processes(), IsEmpty());
    EXPECT_THAT(ok({"task", "add", "Go on"}), HasSubstr("Resumed the team " + id + "."));
    EXPECT_TRUE(becomes("1", "completed"));
    EXPECT_THAT(ok({"task", "add", "More"}), Not(HasSubstr("Resumed")));
}

TEST_F(Members, OneThatComesBackKeepsItsSpecialtyUnlessGivenAnother) {
    ok({"spawn", "alice", "--agent", "docs"});
    ok({"kill", "alice"});
    ok({"spawn", "alice"});
    ok({"task", "add", "Document it", "--agent", "docs"});
    ASSERT_TRUE(becomes("1", "completed"));
    ok({"kill", "alice"});
    ok({"spawn", "alice", "--agent", "backend"});
    ok({"task", "add", "Build it", "--agent", "backend"});
    EXPECT_TRUE(becomes("2", "completed"));
}

TEST_F(Members, TheTeammateThatMixesWorkspacesIsWarnedOf) {
    ok({"spawn", "alice"});
    EXPECT_EQ(team({"spawn", "bob", "plan"}).err, "");
    EXPECT_EQ(team({"spawn", "sam", "--agent", "planner"}).err, "");
    EXPECT_THAT(team({"spawn", "carol", "shared"}).err, HasSubstr("neither sees"));
    EXPECT_EQ(team({"spawn", "dave", "shared"}).err, "");
}

TEST_F(Members, StatusShowsAFailedTurnAndTheLatestWarnings) {
    variables["INDUS_TEAMS_MAX_RETRIES"] = "0";
    variables["INDUS_TEAMS_IDLE_THRESHOLD_MS"] = "200";
    script("alice", "echo Broken >&2; exit 3");
    script("1", "mkfifo \"$SEEN/pipe\"; cat \"$SEEN/pipe\"");
    ok({"spawn", "alice", "--no-claim"});
    ok({"dm", "alice", "Hello"});
    ASSERT_TRUE(eventually([&] { return teammate("alice")["error"].is_string(); }));
    EXPECT_THAT(ok({"status"}), AllOf(HasSubstr("alice had an error"), HasSubstr("Broken")));
    ok({"spawn", "bob"});
    ok({"task", "add", "Hang"});
    ASSERT_TRUE(eventually([&] { return !data({"status"})["warnings"].empty(); }));
    EXPECT_THAT(ok({"status"}), HasSubstr("Latest warnings"));
}

TEST_F(Members, OnlyListAllShowsOtherProjects) {
    const std::string id = data({"spawn", "alice"})["id"];
    make_folders(root / "other/.squad");
    directory = root / "other";
    EXPECT_THAT(data({"list"})["teams"], IsEmpty());
    EXPECT_THAT(ok({"list", "--all"}), AllOf(HasSubstr(id), HasSubstr(project.string())));
    EXPECT_EQ(data({"task", "add", "A", "--paused", "--team", id})["id"], id);
    directory = project;
    EXPECT_EQ(data({"id", "--team", id.substr(0, 8)})["id"], id);
}

}  // namespace
}  // namespace squads::testing
