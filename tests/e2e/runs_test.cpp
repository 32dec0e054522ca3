// Following, stopping and resuming runs.
#include "support/fixture.hpp"

namespace squads::testing {

class Runs : public ScratchTest {
protected:
    // It waits in its second step for the file "go".
    std::string start_in_background() {
        recipe({{{"name", "first"}, {"run", "printf x >> first"}},
                {{"name", "held"},
                 {"run", "touch held; until [ -e go ]; do sleep 0.02; done; echo result"},
                 {"dependsOn", {"first"}}}});
        const std::string id = json({"run", "r.json", "--detach"})["id"];
        EXPECT_TRUE(eventually([&] { return has("held"); }));
        return id;
    }
};

TEST_F(Runs, ADetachedRunCanBeFollowedToItsEnd) {
    const std::string id = start_in_background();
    EXPECT_EQ(json({"runs"})["runs"][0]["status"], "running");
    EXPECT_THAT(squads({"resume"}).err, HasSubstr("still running"));
    Child attached = start({"attach", id.substr(0, 6)});
    Child log = start({"logs", "-f"});
    ASSERT_TRUE(eventually([&] { return log.output_so_far().find("held") != std::string::npos; }));

    write("go", "");

    const Result watched = attached.wait();
    EXPECT_EQ(watched.exit, 0);
    EXPECT_THAT(watched.out, HasSubstr("r completed: 2 of 2 tasks"));
    EXPECT_THAT(log.wait().out, ::testing::ContainsRegex("held +completed"));
    EXPECT_EQ(json({"logs", id, "held", "--events"})["events"].back()["type"], "completed");
    EXPECT_THAT(squads({"logs", id, "held"}).out, HasSubstr("result"));
    EXPECT_EQ(parse_json(read(".squad/runs/" + id + "/summary.json"))["results"],
              json({"runs", "show"})["results"]);
}

TEST_F(Runs, CancelLeavesNothingRunningAndResumeKeepsFinishedTasks) {
    start_in_background();

    EXPECT_EQ(json({"cancel", "last"})["status"], "cancelled");
    EXPECT_THAT(shell("grep -ls SQUADS_ATTEMPT_ID=$(ls .squad/runs) /proc/[0-9]*/environ").out,
                IsEmpty());
    EXPECT_EQ(squads({"attach"}).exit, 1);

    write("go", "");
    write("r.json", "no longer a recipe");
    EXPECT_EQ(json({"resume"})["status"], "completed");
    EXPECT_EQ(squads({"resume"}).exit, 0);
    EXPECT_EQ(read("first"), "x");
}

TEST_F(Runs, AFailureSaysWhyAndHoldsBackOnlyItsDescendants) {
    recipe(
        {{{"name", "bad"}, {"run", "echo the cause >&2; exit 3"}},
         {{"name", "after"}, {"run", "true"}, {"dependsOn", {"bad"}}},
         {{"name", "flaky"}, {"run", "[ -e tried ] || { touch tried; exit 1; }"}, {"retries", 1}}});

    const Result result = squads({"run", "r.json"});

    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, HasSubstr("bad failed: the command exited with status 3: the cause"));
    const Json run = json({"runs", "show"});
    EXPECT_EQ(task_of(run, "after")["status"], "skipped");
    EXPECT_EQ(task_of(run, "flaky")["status"], "completed");
    EXPECT_EQ(task_of(run, "flaky")["attempts"], 2);
}

TEST_F(Runs, TasksRunSideBySideAndTheSummarySaysWhatThatSaved) {
    const std::string meet =
        "touch $SQUADS_AGENT; until [ -e a -a -e b ]; do sleep 0.02; done; sleep 0.3";
    recipe({{{"name", "a"}, {"run", meet}}, {{"name", "b"}, {"run", meet}}});
    EXPECT_THAT(squads({"run", "r.json"}).out, HasSubstr("saved by running in parallel"));
}

TEST_F(Runs, WatchRunsAgainAfterAChangeButNotAfterItsOwn) {
    recipe({{{"name", "a"}, {"run", "printf x >> count"}}});
    Child watcher = start({"run", "r.json", "--watch"});
    ASSERT_TRUE(
        eventually([&] { return watcher.output_so_far().find("Watching") != std::string::npos; }));
    EXPECT_EQ(read("count"), "x");

    // It says that it is watching a moment before it is.
    EXPECT_TRUE(eventually([&] {
        shell("echo changed > source; sleep 1");
        return read("count") != "x";
    }));
}

TEST_F(Runs, SquadsOldRunFoldersAreListedWithTrueStatuses) {
    const std::string ended = ".squad/runs/2026-02-03T09-15-00-120Z/";
    write(ended + "task.txt", "recipe: feature\ntask: old work\n");
    write(ended + "artifacts/coder.md", "the old result");
    write(ended + "summary.json",
          R"({"durationMs": 9, "results": [{"agent": "coder", "exitCode": 0, "costUsd": 0.25}]})");
    write(".squad/runs/2026-02-04T09-15-00-120Z/task.txt", "recipe: bugfix\ntask: killed\n");

    const Json runs = json({"runs"})["runs"];

    EXPECT_EQ(runs[0]["status"], "interrupted");
    EXPECT_EQ(runs[1]["status"], "completed");
    EXPECT_EQ(runs[1]["costUsd"], 0.25);
    EXPECT_THAT(squads({"logs", "2026-02-03"}).out, HasSubstr("the old result"));
    EXPECT_THAT(squads({"resume", "last"}).err, HasSubstr("can only be read"));
}

TEST_F(Runs, AJournalFromALaterReleaseIsLeftAlone) {
    json({"run", "feature", "x", "--echo"});
    const fs::path journal = home / ".local/state/squads/journal.db";
    ASSERT_EQ(spawn({"sqlite3", journal, "PRAGMA user_version = 99"}).wait().exit, 0);
    EXPECT_THAT(squads({"runs"}).err, HasSubstr("later release"));
}

}  // namespace squads::testing
