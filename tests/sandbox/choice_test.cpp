// Which runs get a sandbox, and what happens when none can be had.
#include "sandbox/sandbox.hpp"

namespace squads::testing {

class SandboxChoice : public SandboxTest {
protected:
    bool is_confined(const Words& flags, Json step = Json::object()) {
        step.update({{"name", "a"}, {"run", "cat ~/planted.txt || echo hidden"}});
        const Json report = completed({step}, flags);
        return read(text_of(task_of(report, "a")["artifactPath"])) == "hidden\n";
    }

    void expect_closed(const Words& flags, const std::string& cause) {
        recipe({{{"name", "a"}, {"run", "touch started"}}});
        Words arguments{"run", "r.json"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        expect_refusal(arguments, cause);
        EXPECT_FALSE(has("started"));
        EXPECT_THAT(json({"runs"})["runs"], IsEmpty());
    }
};

TEST_F(SandboxChoice, TheCommandLineDecidesOverAStep) {
    EXPECT_FALSE(is_confined({}));
    EXPECT_TRUE(is_confined({}, {{"executor", "Bubblewrap"}}));
    EXPECT_TRUE(is_confined({"--sandbox"}, {{"executor", "local"}}));
    EXPECT_TRUE(is_confined({"--sandbox-network=none"}));
    EXPECT_FALSE(is_confined({"--on", "local"}, {{"executor", "sandbox"}}));
}

TEST_F(SandboxChoice, NeitherARecipeNorAnUntrustedProjectLeavesTheUsersSandbox) {
    settle("executor: sandbox");
    EXPECT_TRUE(is_confined({}, {{"executor", "local"}}));
    write(".squad/config.yaml", "executor: ''\n");
    EXPECT_TRUE(is_confined({}));
    write(".squad/config.yaml", "executor: local\nsandbox: {toolchains: [~/planted.txt]}\n");
    EXPECT_TRUE(is_confined({}));
    EXPECT_THAT(squads({"run", "r.json"}).err, HasSubstr("squads trust"));
    ASSERT_EQ(squads({"trust"}).exit, 0);
    EXPECT_FALSE(is_confined({}));
}

TEST_F(SandboxChoice, AProjectMayAskForOneWithoutTrust) {
    write(".squad/config.yaml", "executor: sandbox\nsandbox: {network: none, memory: 1g}\n");
    EXPECT_TRUE(is_confined({}));
    EXPECT_EQ(squads({"run", "r.json"}).err, "");
}

TEST_F(SandboxChoice, AnUntrustedProjectKeepsWhatItTightens) {
    settle("sandbox: {network: bridge}");
    write(".squad/config.yaml",
          "executor: docker\nsandbox: {network: none, hosts: [example.com]}\n");
    recipe({{{"name", "a"}, {"run", "true"}}});
    EXPECT_THAT(squads({"run", "r.json"}).out, HasSubstr("in bubblewrap, with no network"));
}

TEST_F(SandboxChoice, ASquadAndItsAgentsMayNameOne) {
    write(".agents/squads/s/SQUAD.md", "---\nexecutor: sandbox\n---\n");
    write(".agents/squads/s/a.md", "Work.\n");
    write(".agents/squads/s/b.md", "---\nexecutor: local\n---\nWork.\n");
    const Json preview = json({"run", "s", "x", "--parallel", "--dry-run"});
    EXPECT_EQ(preview["tasks"][0]["executor"], "bubblewrap") << preview;
    EXPECT_EQ(preview["tasks"][1]["executor"], "local");
}

TEST_F(SandboxChoice, AResumeStaysInsideThoughConfigHasChanged) {
    write(".squad/config.yaml", "executor: sandbox\n");
    EXPECT_EQ(run({{{"name", "a"}, {"run", "test -f go && ! cat ~/planted.txt"}}})["status"],
              "failed");
    write(".squad/config.yaml", "");
    write("go", "");
    EXPECT_EQ(json({"resume", "last"})["status"], "completed");
}

TEST_F(SandboxChoice, BadSettingsAreRefusedBeforeAnythingStarts) {
    expect_closed({"--on", "bubblerap"}, "Did you mean 'bubblewrap'?");
    expect_closed({"--sandbox", "--on", "local"}, "--on local cannot go");
    expect_closed({"--sandbox-memory", "512"}, "needs a size");
    expect_closed({"--sandbox-cpus", "0.5"}, "whole processors");
    settle("sandbox: {hosts: ['not a host']}");
    expect_closed({"--sandbox"}, "which is no host");
    write(".squad/config.yaml", "sandbox: {netwrk: none}\n");
    expect_closed({"--sandbox"}, "Did you mean 'network'?");
    write(".squad/config.yaml", "executer: sandbox\n");
    expect_closed({}, "Did you mean 'executor'?");
}

TEST_F(SandboxChoice, ABubblewrapThatCannotWorkFailsClosedAndDoctorSaysWhy) {
    install("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    expect_closed({"--sandbox"}, "setting up uid map");
    EXPECT_THAT(squads({"doctor"}).out,
                AllOf(HasSubstr("setting up uid map"), HasSubstr("user namespace")));
}

TEST_F(SandboxChoice, TheHomeFolderIsNoWorkspace) {
    write(home / "r.json", R"({"name": "r", "agents": [{"name": "a", "run": "true"}]})");
    directory = home;
    EXPECT_THAT(squads({"run", "r.json", "--sandbox"}).err, HasSubstr("hides the home folder"));
    directory = project;
}

}  // namespace squads::testing
