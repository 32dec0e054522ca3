#include "crowd.hpp"

namespace squads::testing {

class Workers : public Crowd {
protected:
    Result end(pid_t pid) { return squads({"workers", "-k", std::to_string(pid)}); }
    static bool lives(pid_t pid) { return !command_line(pid).empty(); }
};

TEST_F(Workers, EndsOnlyWhatItLists) {
    const pid_t editor = launch({"vim", "claude.md"});
    const pid_t errand = launch({"claude", "mcp", "serve"});
    const pid_t other = launch({"claude"});
    for (const std::string& wanted :
         Words{std::to_string(editor), std::to_string(errand), "0", "1", "-1", "", "claude"}) {
        EXPECT_EQ(squads({"workers", "--kill=" + wanted}).exit, 2) << wanted;
    }
    const pid_t launcher =
        launch({"node", "/usr/bin/copilot"}, "", {{"THEN", "exec " + named("copilot") + " inner"}});
    const pid_t inner = await_process("inner");
    EXPECT_EQ(end(launcher).out, fmt::format("Ended copilot ({}).\n", launcher));
    EXPECT_FALSE(lives(launcher) || lives(inner));
    EXPECT_TRUE(lives(editor) && lives(errand) && lives(other));
}

TEST_F(Workers, KillsOneThatIgnoresTheRequest) {
    const pid_t pid = launch({"claude"}, "", {{"STUBBORN", "1"}, {"THEN", ": > ready"}});
    ASSERT_TRUE(eventually([&] { return has("ready"); }));
    EXPECT_THAT(end(pid).out, HasSubstr("Killed claude"));
    EXPECT_FALSE(lives(pid));
}

TEST_F(Workers, ListsThisProjectsServersAndTasks) {
    squads({"progress", "start", "web", "Fixing CI"});
    const pid_t pid = launch({"vite"}, "site", {{"LISTEN", "1"}, {"THEN", ": > ready"}});
    ASSERT_TRUE(eventually([&] { return has("site/ready"); }));
    EXPECT_THAT(squads({"workers"}).out,
                ::testing::ContainsRegex(fmt::format("vite +{} +5173.*Fixing CI", pid)));
    EXPECT_EQ(json({"workers"})["servers"].size(), 1);
    directory = home;
    EXPECT_EQ(end(pid).exit, 2);
    directory = project;
    EXPECT_EQ(end(pid).exit, 0);
    EXPECT_FALSE(lives(pid));
}

TEST_F(Workers, AnAgentIsMarkedAsOursAndEndingItCancelsItsRun) {
    write(home / ".squad/config.yaml",
          Json{{"backends", {{"mine", {{"command", {named("codex"), "exec"}}}}}}}.dump());
    const Json started = json({"run", "web/coder", "a task", "--backend", "mine", "--detach"});
    ASSERT_TRUE(eventually([&] { return !sessions().empty(); })) << started;
    const Json session = json({"sessions", "-v"})["sessions"][0];
    EXPECT_EQ(session["ours"], true);
    EXPECT_EQ(session["run"], started["id"]);
    EXPECT_EQ(text_of(session["project"]), project);
    EXPECT_EQ(session["squad"], "web");
    EXPECT_EQ(session["agent"], "coder");
    EXPECT_EQ(session["costUsd"], 0);
    EXPECT_EQ(json({"status"})["sessions"]["active"], 1);
    directory = home;
    EXPECT_EQ(json({"workers"})["runs"][0]["id"], started["id"]);
    EXPECT_EQ(end(session["pid"]).exit, 0);
    EXPECT_EQ(json({"runs", "show", started["id"]})["status"], "cancelled");
}

TEST_F(Workers, ASandboxedAgentIsOneSessionAndOurs) {
    fs::copy_file(STAND_IN, project / "codex");
    write(home / ".squad/config.yaml",
          Json{{"backends", {{"mine", {{"command", {project / "codex", "exec"}}}}}}}.dump());
    const Json started =
        json({"run", "web/coder", "a task", "--backend", "mine", "--sandbox", "--detach"});
    ASSERT_TRUE(eventually([&] { return !sessions().empty(); })) << started;
    const Json found = sessions();
    ASSERT_EQ(found.size(), 1) << found;
    EXPECT_EQ(found[0]["run"], started["id"]);
    EXPECT_EQ(squads({"workers", "-k", started["id"]}).exit, 0);
    EXPECT_THAT(sessions(), IsEmpty());
}

TEST_F(Workers, TopChargesAnAssistantWithWhatItHasStarted) {
    launch({"codex"});
    const pid_t busy = launch({"claude"}, "", {{"THEN", "BUSY=1 exec " + named("compiler")}});
    await_process("compiler");
    Json first;
    EXPECT_TRUE(eventually([&] {
        first = json({"top"})["processes"][0];
        return first["cpuPercent"] > 0;
    }));
    EXPECT_EQ(first["pid"], busy);
    EXPECT_GT(first["memoryBytes"], 0);
}

}  // namespace squads::testing
