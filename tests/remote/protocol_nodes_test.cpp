// What `setup` makes is ignored by git, so it stays on one node of a cluster.
#include "remote/slurm.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

class PreparedNode : public ScratchTest {
protected:
    void SetUp() override {
        if (const std::string why = SlurmCluster::obstacle(); !why.empty()) {
            GTEST_SKIP() << why;
        }
        cluster.emplace(*this);
        write(".gitignore", "r.json\n*.log\n");
        ASSERT_EQ(shell("git init -q && git add -A && git commit -q -m First").exit, 0);
        recipe(Json::array({{{"name", "a"}, {"run", "cat made.log; hostname"}}}));
        // On node2 it waits, so that the test can change the cluster meanwhile.
        const Json config{{"slurm", cluster->config()}, {"setup", R"(hostname > made.log
touch ~/.cache/began
while [ -e ~/.cache/hold ]; do sleep 0.02; done)"}};
        write(home / ".squad/config.yaml", config.dump());
        write(cluster->nodes[1].home / ".cache/hold", "");
    }

    // Setup runs on node2. Then Slurm would choose node1.
    std::string answer_after(const std::function<void()>& change) {
        Child blocker =
            spawn({"srun", "--nodelist=node1", "--exclusive", "--chdir=/", "sleep", "600"});
        EXPECT_TRUE(eventually([&] { return cluster->jobs() == "RUNNING\n"; }));
        Child runner = start({"--json", "run", "r.json", "x", "--on", "slurm", "--worktree"});
        EXPECT_TRUE(eventually([&] { return has(cluster->nodes[1].home / ".cache/began"); }));
        blocker.signal(SIGTERM);
        EXPECT_TRUE(eventually([&] { return shell("squeue -h -o %N").out == "node2\n"; }));
        change();
        fs::remove(cluster->nodes[1].home / ".cache/hold");
        const Result result = runner.wait();
        EXPECT_EQ(result.exit, 0) << result.out << squads({"logs", "--events"}).out;
        return read(text_of(task_of(result.json(), "a")["artifactPath"]));
    }

    std::optional<SlurmCluster> cluster;
};

TEST_F(PreparedNode, ATaskFollowsItsSetup) {
    EXPECT_EQ(answer_after([] {}), "node2\nnode2\n");
}

TEST_F(PreparedNode, OneThatIsTakenOutIsNotWaitedFor) {
    EXPECT_EQ(
        answer_after([&] { shell("scontrol update nodename=node2 state=drain reason=test"); }),
        "node1\nnode1\n")
        << squads({"logs", "--events"}).out;
}

}  // namespace squads::testing
