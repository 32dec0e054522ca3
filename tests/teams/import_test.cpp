#include "team.hpp"

namespace squads::testing {
namespace {

class Import : public TeamTest {
protected:
    std::string originals() {
        return shell("cd; find .pi .indusagi -type f | sort | xargs cksum").out;
    }
};

TEST_F(Import, ASquadKeepsItsResultsAndSpendsNothingUntilResumed) {
    const fs::path squad = home / ".pi/squad/build-task-api";
    write(squad / "squad.json", to_text({{"goal", "Build task API"},
                                         {"cwd", project},
                                         {"agents", {{"backend", {{"model", nullptr}}}}}}));
    write(squad / "api/task.json", R"({"id": "api", "title": "Endpoints", "agent": "backend",
        "status": "done", "depends": [], "output": "The routes are in api.js"})");
    write(squad / "docs/task.json", R"({"id": "docs", "title": "README", "description": "Write it",
        "agent": "docs", "status": "in_progress", "depends": ["api"], "output": null})");
    write(squad / "knowledge/decisions.jsonl", "{\"text\": \"Use express\"}\n{\"text\": \"cut");
    const std::string before = originals();
    EXPECT_THAT(ok({"import"}), HasSubstr("build-task-api"));
    EXPECT_EQ(data({"import", "build"})["teammates"], Json({"backend", "docs-1"}));
    EXPECT_EQ(task("api")["result"], "The routes are in api.js");
    EXPECT_EQ(task("docs")["status"], "paused");
    EXPECT_EQ(tries("docs"), 0);
    refused({"import", squad / "squad.json"}, "has been imported");
    ok({"task", "resume", "all"});
    ASSERT_TRUE(becomes("docs", "completed"));
    EXPECT_THAT(seen("docs.1"),
                AllOf(HasSubstr("api.js"), HasSubstr("Use express"), HasSubstr("Build task API")));
    EXPECT_EQ(tries("api"), 0);
    EXPECT_EQ(originals(), before);
}

TEST_F(Import, ATeamsCyclesAndLostDependenciesAreMended) {
    const fs::path stored = root / "teams/t1";
    variables["INDUS_TEAMS_ROOT_DIR"] = root / "teams";
    write(stored / "config.json", R"({"taskListId": "list", "members": [
        {"name": "team-lead", "role": "lead"}, {"name": "alice", "role": "worker"}]})");
    write(stored / "tasks/list/.highwatermark", "10");
    write(stored / "tasks/list/2.json", R"({"id": "2", "subject": "Two", "status": "pending",
        "owner": "alice", "blockedBy": ["10", "1"]})");
    write(stored / "tasks/list/3.json", R"({"id": "3", "subject": "Three", "status": "completed",
        "blockedBy": ["2"], "metadata": {"result": "Done early"}})");
    write(stored / "tasks/list/10.json", R"({"id": "10", "subject": "Ten", "status": "pending",
        "owner": "team-lead", "blockedBy": ["2"]})");
    const Result result = team({"import", "t1"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err,
                AllOf(HasSubstr("'1', which is gone"), HasSubstr("would make a cycle")));
    EXPECT_EQ(task("2")["owner"], "alice");
    EXPECT_EQ(task("3")["result"], "Done early");
    EXPECT_EQ(data({"task", "add", "Next", "--paused"})["task"], "11");
    ok({"task", "resume", "all"});
    EXPECT_TRUE(becomes("2", "completed"));
    EXPECT_EQ(tries("3"), 0);
}

TEST_F(Import, ADamagedOrUnknownOneStartsNothing) {
    refused({"import", "nothing"}, "no stored team 'nothing'");
    write(root / "old/squad.json", "{}");
    write(root / "old/a/task.json", "{\n\"id\": ");
    refused({"import", root / "old"}, "task.json:2");
    write(root / "old/a/task.json", R"({"id": "../a"})");
    refused({"import", root / "old"}, "cannot name a task");
    EXPECT_THAT(data({"list"})["teams"], IsEmpty());
}

}  // namespace
}  // namespace squads::testing
