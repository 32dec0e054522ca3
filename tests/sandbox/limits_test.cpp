// A sandbox's network, its caps, and its end.
#include "sandbox/sandbox.hpp"

namespace squads::testing {

using SandboxLimits = SandboxTest;

TEST_F(SandboxLimits, WithNoNetworkOnlyNamedHostsAreReached) {
    const ModelServer named([](const ModelRequest&) { return say("x"); });
    const ModelServer other([](const ModelRequest&) { return say("x"); });
    const auto by_name = [](const ModelServer& server) {
        return replace_all(server.url(), "127.0.0.1", "model.localhost");
    };
    const std::string script = fmt::format(
        R"(reach() {{ curl -s -o /dev/null -w '%{{http_code}} ' "$@" || true; }}
           reach {}; reach {}; export no_proxy= NO_PROXY=; reach {}; reach {}; reach -p {}; reach -p {}; reach {})",
        named.url(), other.url(), by_name(named), by_name(other), by_name(named), by_name(other),
        other.url());
    EXPECT_EQ(output_of(script), "404 404 404 404 404 404 404");
    EXPECT_EQ(output_of(script, {"--sandbox-network=none"}), "000 000 000 000 000 000 000");
    settle(fmt::format("sandbox: {{network: none, hosts: ['{}', '{}']}}", named.url(),
                       replace_all(by_name(named), "model", "*")));
    EXPECT_EQ(output_of(script), "404 000 404 403 404 000 403");
}

TEST_F(SandboxLimits, ItKeepsToItsProcessors) {
    EXPECT_EQ(output_of("taskset -c 0-1023 nproc", {"--sandbox-cpus", "1"}), "1");
}

TEST_F(SandboxLimits, MemoryIsCappedForAllItsProcessesTogether) {
    const std::string hold = "(dd if=/dev/zero bs=40M count=1 2>/dev/null | sleep 0.3) &\n";
    EXPECT_EQ(output_of(hold + "wait; echo fits", {"--sandbox-memory", "100m"}), "fits");
    EXPECT_THAT(error_of(replace_all(hold + hold + hold + "wait", "0.3", "20"),
                         {"--sandbox-memory", "100m"}),
                HasSubstr("passed its cap of 100 MiB"));
}

TEST_F(SandboxLimits, ProcessesAreCapped) {
    EXPECT_THAT(
        error_of("for n in $(seq 30); do sleep 20 & done; wait", {"--sandbox-processes", "10"}),
        ::testing::AnyOf(HasSubstr("cap of 10 processes"), HasSubstr("Cannot fork")));
}

TEST_F(SandboxLimits, ACancelledProgramGetsTimeToWindUp) {
    recipe({{{"name", "a"},
             {"run",
              "trap 'sleep 0.1; touch tidied; exit' TERM; touch started; while :; do sleep 1; "
              "done"}}});
    Child runner = start({"run", "r.json", "--sandbox"});
    ASSERT_TRUE(eventually([&] { return has("started"); }));
    squads({"cancel", "last"});
    runner.wait();
    EXPECT_TRUE(has("tidied"));
}

TEST_F(SandboxLimits, NothingSurvivesTheRunnerAndTheKeeperBeingKilled) {
    settle("sandbox: {network: none, hosts: [example.com]}");
    recipe({{{"name", "a"},
             {"run", "trap '' TERM HUP; setsid nohup sleep 300 & touch started; sleep 300"}}});
    Child runner = start({"run", "r.json", "--sandbox"});
    ASSERT_TRUE(eventually([&] { return has("started"); }));
    runner.signal(SIGSTOP);
    size_t keepers = 0;
    for (const pid_t process : processes()) {
        if (read(fmt::format("/proc/{}/comm", process)) == "keeper\n") {
            keepers += ::kill(process, SIGKILL) == 0 ? 1 : 0;
        }
    }
    runner.signal(SIGKILL);
    runner.wait();
    EXPECT_EQ(keepers, 1);
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

}  // namespace squads::testing
