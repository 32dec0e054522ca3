// Whole runs on a real sshd and a real Slurm, whose machines share no disk with the project.
#include <thread>

#include "remote/slurm.hpp"
#include "remote/sshd.hpp"
#include "support/repository.hpp"

namespace squads::testing {

class FarRun : public RepositoryTest {
protected:
    // A task PHASE-N adds its machine's name to a file of its own, and then waits until the test
    // lets that phase go on there. `early-0` also leaves what the check refuses, until its rework.
    static void equip(const Machine& machine) {
        machine.install("worker", R"sh(cat > /dev/null
if [ -e litter ]; then rm litter; echo done; exit; fi
if [ "$SQUADS_AGENT" = early-0 ]; then touch litter; fi
hostname >> "$SQUADS_AGENT.txt"
phase=$HOME/.cache/${SQUADS_AGENT%-*}
touch "$phase.started"
until [ -e "$phase.go" ]; do sleep 0.05; done
echo done)sh");
        fs::create_symlink(ASSISTANTS_DIR "/claude/claude", machine.bin / "claude");
    }

    // Ten tasks and their checks may come first, which on a busy machine outlast one wait.
    bool has_started(const Machine& machine, const std::string& phase) const {
        return std::ranges::any_of(std::views::iota(0, 5), [&](int) {
            return eventually([&] { return has(machine.home / ".cache" / (phase + ".started")); });
        });
    }

    void let_go(const Machine& machine, const std::string& phase) const {
        write(machine.home / ".cache" / (phase + ".go"), "");
    }

    void use_executor(const std::string& executor, Json settings) {
        executor_ = executor;
        settings["forward"] = {"ANTHROPIC_*", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"};
        write(home / ".squad/config.yaml", Json{{"backend", "worker"},
                                                {"backends", {{"worker", {{"command", "worker"}}}}},
                                                {executor, settings}}
                                               .dump());
    }

    Child start_run(Words more = {}) {
        more.insert(more.begin(), {"--json", "run", "r.json", "The job", "--on", executor_});
        return start(more);
    }

    static Json worker_step(const std::string& name) { return {{"name", name}, {"prompt", "Go"}}; }

    static Json claude_step() {
        return {{"name", "claude"},
                {"prompt", "Name your machine"},
                {"backend", "claude"},
                {"allowedTools", {"Bash"}}};
    }

    // Claude Code and nine workers, and then ten more workers.
    Child start_twenty() {
        std::vector<Json> steps{claude_step()};
        Words early{"claude"};
        for (int task = 0; task < 9; ++task) {
            steps.push_back(worker_step(early.emplace_back(fmt::format("early-{}", task))));
        }
        for (int task = 0; task < 10; ++task) {
            steps.push_back(worker_step(fmt::format("late-{}", task)));
            steps.back()["dependsOn"] = early;
        }
        recipe(steps);
        return start_run({"--land", "--check", "test ! -e litter"});
    }

    // Returns the machine whose work was landed, for each task.
    std::map<std::string, std::string> expect_each_landed_once(const Result& result) {
        std::map<std::string, std::string> machines;
        EXPECT_EQ(result.exit, 0) << result.out << result.err << events();
        const Json report = result.json();
        size_t repeated = 0;
        for (const Json& task : report.at("results")) {
            const std::string name = task.at("task");
            const std::string lines = read(name + ".txt");
            EXPECT_EQ(std::ranges::count(lines, '\n'), 1) << name << ": " << lines;
            EXPECT_EQ(git(fmt::format("rev-list --count --grep '^{}: ' main", name)), "1") << name;
            EXPECT_THAT(task.at("receipt").dump(), HasSubstr(R"("result":"passed")")) << name;
            machines[name] = trim(lines);
            repeated += name.starts_with("late") && task.at("attempts") > 1 ? 1 : 0;
        }
        EXPECT_EQ(machines.size(), 20);
        EXPECT_GT(repeated, 0);
        EXPECT_EQ(task_of(report, "early-0").at("reworks"), 1);
        EXPECT_FALSE(has("litter"));
        EXPECT_GT(model_.bill(), 0);
        EXPECT_EQ(cost_of(task_of(report, "claude")), model_.bill());
        return machines;
    }

    ModelServer model_{*this, [](const ModelRequest& request) {
                           return request.turn == 0 ? run_command("hostname >> claude.txt")
                                                    : say("Named.");
                       }};

private:
    std::string executor_;
};

using OverSsh = FarRun;

TEST_F(OverSsh, TwentyTasksLandOnceEachThoughTheMachineRestarts) {
    if (const std::string why = SshServer::obstacle(); !why.empty()) {
        GTEST_SKIP() << why;
    }
    SshServer server(*this);
    equip(server);
    use_executor("ssh", server.config());
    let_go(server, "early");

    Child runner = start_twenty();
    ASSERT_TRUE(has_started(server, "late")) << runner.output_so_far() << events();
    server.kill();
    let_go(server, "late");
    server.start();

    for (const auto& [task, machine] : expect_each_landed_once(runner.wait())) {
        EXPECT_EQ(machine, server.name) << task;
    }
}

class OnSlurm : public FarRun {
protected:
    void SetUp() override {
        if (const std::string why = SlurmCluster::obstacle(); !why.empty()) {
            GTEST_SKIP() << why;
        }
        cluster_ = std::make_unique<SlurmCluster>(*this, 6);
        std::ranges::for_each(cluster_->nodes, equip);
        use_executor("slurm", cluster_->config());
    }

    bool has_jobs(const std::string& state, size_t count) const {
        return eventually([&] {
            const std::string jobs = cluster_->jobs();
            return std::cmp_equal(std::ranges::count(split(jobs, '\n'), state), count);
        });
    }

    void expect_to_outlast(const std::function<void(Machine&)>& lose) {
        const Machine& survivor = cluster_->nodes[0];
        Machine& doomed = cluster_->nodes[1];
        Child runner = start_twenty();
        ASSERT_TRUE(has_started(survivor, "early") && has_started(doomed, "early"))
            << runner.output_so_far() << events();
        let_go(survivor, "early");
        let_go(doomed, "early");
        ASSERT_TRUE(has_started(doomed, "late")) << runner.output_so_far() << events();
        lose(doomed);
        let_go(survivor, "late");

        std::set<std::string> used;
        for (const auto& [task, machine] : expect_each_landed_once(runner.wait())) {
            used.insert(machine);
            EXPECT_TRUE(machine == survivor.name || !task.starts_with("late")) << task;
        }
        EXPECT_THAT(used, ElementsAre(survivor.name, doomed.name));
        EXPECT_THAT(events(), AllOf(HasSubstr(survivor.name), HasSubstr(doomed.name)));
    }

    std::unique_ptr<SlurmCluster> cluster_;
};

TEST_F(OnSlurm, TwentyTasksLandOnceEachThoughANodeIsLost) {
    expect_to_outlast([&](Machine& node) { cluster_->lose(node); });
}

// The controller goes on offering the node, so only half a minute of silence gives it away.
TEST_F(OnSlurm, TwentyTasksLandOnceEachThoughANodeDiesUnnoticed) {
    if (environment("SQUADS_TEST_ALL").empty()) {
        GTEST_SKIP() << "set SQUADS_TEST_ALL";
    }
    expect_to_outlast([](Machine& node) { node.kill(); });
}

TEST_F(OnSlurm, AnUnknownPartitionIsNamedBeforeAnythingIsSpent) {
    Json settings = cluster_->config();
    settings["partition"] = "nowhere";
    use_executor("slurm", settings);
    recipe({claude_step()});

    const Result result = start_run().wait();
    EXPECT_NE(result.exit, 0);
    EXPECT_THAT(result.out + result.err, AllOf(HasSubstr("partition"), HasSubstr("nowhere")));
    EXPECT_THAT(model_.requests(), IsEmpty());
    EXPECT_EQ(cluster_->jobs(), "");
}

TEST_F(OnSlurm, TimeInTheQueueDoesNotCountAgainstTheTimeout) {
    Json queued = worker_step("second-0");
    queued.update({{"timeoutSec", 2}, {"dependsOn", {"first-0"}}});
    recipe({worker_step("first-0"), queued});
    Child runner = start_run();
    const Machine& node = cluster_->nodes[0];
    ASSERT_TRUE(has_started(node, "first")) << runner.output_so_far() << events();

    // A partition that is down takes jobs, and starts none.
    shell("scontrol update partitionname=work state=down");
    for (const Machine& each : cluster_->nodes) {
        let_go(each, "second");
        let_go(each, "first");
    }
    ASSERT_TRUE(has_jobs("PENDING", 1)) << events();
    std::this_thread::sleep_for(std::chrono::milliseconds(2500));
    shell("scontrol update partitionname=work state=up");

    const Result result = runner.wait();
    EXPECT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_EQ(task_of(result.json(), "second-0").at("attempts"), 1);
    EXPECT_THAT(squads({"logs"}).out + events(), HasSubstr("queue"));
}

// Two jobs fill a node, so the fifth waits.
TEST_F(OnSlurm, AKilledRunnerLeavesNoJobAndNoProcess) {
    Json settings = cluster_->config();
    settings["cpus"] = 3;
    use_executor("slurm", settings);
    std::vector<Json> steps;
    for (int task = 0; task < 5; ++task) {
        steps.push_back(worker_step(fmt::format("endless-{}", task)));
    }
    recipe(steps);
    Child runner = start_run({"--parallel", "5"});
    for (const Machine& node : cluster_->nodes) {
        ASSERT_TRUE(has_started(node, "endless")) << runner.output_so_far() << events();
    }
    ASSERT_TRUE(has_jobs("RUNNING", 4) && has_jobs("PENDING", 1)) << cluster_->jobs();

    runner.signal(SIGKILL);
    runner.wait();
    EXPECT_TRUE(eventually([&] { return cluster_->jobs().empty(); })) << cluster_->jobs();
    for (const Machine& node : cluster_->nodes) {
        eventually([&] { return node.processes().size() == 1; });
        EXPECT_THAT(node.processes(), ElementsAre(HasSubstr("slurmd -D")));
    }
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

}  // namespace squads::testing
