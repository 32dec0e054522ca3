#include <fmt/format.h>

#include <squads/support/text.hpp>
#include <thread>

#include "bench.hpp"

namespace squads::testing {
namespace {

Json echo_agents(int count, bool chained) {
    Json steps;
    for (int step = 0; step < count; ++step) {
        steps.push_back(
            {{"name", fmt::format("a{}", step)}, {"prompt", "Do your part of {{task}}"}});
        if (chained && step > 0) {
            steps.back()["dependsOn"] = {fmt::format("a{}", step - 1)};
        }
    }
    return steps;
}

// A field of /proc/PID/status.
long status_of(pid_t process, const std::string& field) {
    const std::string status = read_file(fmt::format("/proc/{}/status", process));
    return std::stol(status.substr(status.find("\n" + field + ":") + field.size() + 2));
}

}  // namespace

static void bench_commands() {
    Bench bench;
    bench.against_node("`--version`", bench.product({"--version"}), 0.3);
    bench.against_node("`list`", bench.product({"list"}), 0.3);
    bench.against_node("`run feature x --echo`", bench.product({"run", "feature", "x", "--echo"}),
                       0.7);
    bench.time({bench.product({"run", "feature", "x", "--echo"})}, 1000);
    bench.against_node("`runs`, with 1,000 on record", bench.product({"runs"}), std::nullopt);
}

static void bench_large_plans() {
    for (const bool chained : {false, true}) {
        Bench bench;
        const std::string shape = chained ? "as a chain" : "wide";
        bench.recipe(echo_agents(10'000, chained));
        fs::rename(bench.project / "r.json", bench.project / "large.json");
        bench.recipe(echo_agents(1000, chained));
        const Bench::Command small = bench.product({"run", "r.json", "x", "--echo"});
        bench.against_node("1,000 echo agents, " + shape, small, 4, 15);
        const std::vector<double> times =
            bench.time({bench.product({"run", "large.json", "x", "--echo"}), small}, 5);
        report("10,000 echo agents, " + shape,
               fmt::format("{:.0f} ms; 1,000 take {:.1f} ms", times[0], times[1]),
               times[0] / times[1], "x", 11);
    }
}

static void bench_scheduling() {
    Bench bench;
    Json steps;
    std::string makefile = "all: s0-3 s1-3 s2-3 s3-3\n";
    for (int chain = 0; chain < 4; ++chain) {
        for (int depth = 0; depth < 4; ++depth) {
            const std::string name = fmt::format("s{}-{}", chain, depth);
            const Words before(depth == 0 ? 0 : 1, fmt::format("s{}-{}", chain, depth - 1));
            const char* command = depth == chain ? "sleep 2" : "sleep 0.2";
            steps.push_back({{"name", name}, {"run", command}, {"dependsOn", before}});
            makefile += fmt::format("{}: {}\n\t{}\n", name, fmt::join(before, ""), command);
        }
    }
    bench.recipe(steps);
    bench.write("Makefile", makefile);
    const std::vector<double> times =
        bench.time({bench.product({"run", "r.json"}), {{"make", "-j"}}}, 3);
    report("4 chains of 4 sleeps",
           fmt::format("{:.0f} ms; `make -j` {:.0f} ms", times[0], times[1]), times[0] / times[1],
           "x", 1.03);
}

// The real Claude Code cannot be made to say 20 MB, so a script replays its stream.
static void bench_footprint() {
    Bench bench;
    const Json message{{"id", "m"},
                       {"model", "claude-sonnet-5"},
                       {"content", {{{"type", "text"}, {"text", std::string(2000, 'x')}}}}};
    bench.write("line", Json{{"type", "assistant"}, {"message", message}}.dump());
    bench.write_program(bench.root / "bin/claude", R"sh(#!/bin/sh
yes "$(cat line)" | head -n 10000
echo '{"type": "result", "result": "done"}'
)sh");
    Json steps = echo_agents(5, false);
    steps.push_back({{"name", "wait"},
                     {"run", "touch waiting; sleep 600"},
                     {"dependsOn", {"a0", "a1", "a2", "a3", "a4"}}});
    bench.recipe(steps);

    const Child runner = bench.start({"run", "r.json", "x", "--parallel", "5"});
    if (!eventually([&] { return bench.has("waiting"); })) {
        throw std::runtime_error(runner.output_so_far());
    }
    report("5 agents streaming 20 MB each", "the runner's peak resident size",
           static_cast<double>(status_of(runner.pid(), "VmHWM")) / 1000, " MB", 30);

    const auto wake_ups = [&] {
        return status_of(runner.pid(), "voluntary_ctxt_switches") +
               status_of(runner.pid(), "nonvoluntary_ctxt_switches");
    };
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    const long before = wake_ups();
    std::this_thread::sleep_for(std::chrono::seconds(5));
    report("A waiting run", "times the runner is scheduled in 5 s",
           static_cast<double>(wake_ups() - before), "", 0);
}

const Group commands_group("commands", bench_commands);
const Group plans_group("plans", bench_large_plans);
const Group scheduling_group("scheduling", bench_scheduling);
const Group footprint_group("footprint", bench_footprint);

}  // namespace squads::testing
