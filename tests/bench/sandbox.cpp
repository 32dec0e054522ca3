#include <fmt/format.h>

#include "bench.hpp"

namespace squads::testing {

// Agents one after another, each a script that only answers. What a run does once is spread over
// them.
static void bench_sandbox() {
    for (const int tasks : {1, 20}) {
        Bench bench;
        bench.write_program(bench.root / "bin/agent", "#!/bin/sh\necho done\n");
        bench.write(bench.home / ".squad/config.yaml",
                    "backend: agent\nbackends: {agent: {command: agent}}\n");
        bench.shell("git init -q");
        Json steps;
        for (int task = 0; task < tasks; ++task) {
            steps.push_back(
                {{"name", fmt::format("t{}", task)}, {"prompt", "x"}, {"permissions", "read"}});
        }
        bench.recipe(steps);
        const auto run = [&](const char* flag) {
            return bench.product({"run", "r.json", "--parallel", "1", flag});
        };
        const std::vector<double> times =
            bench.time({run("--on=local"), run("--sandbox"), run("--sandbox-network=none")}, 15);
        for (const size_t network : {1, 2}) {
            report(fmt::format("What a sandbox {} adds to a task, in a run of {}",
                               network == 1 ? "with the network" : "with only the relay", tasks),
                   fmt::format("{:.0f} ms; without {:.0f} ms", times[network], times[0]),
                   (times[network] - times[0]) / tasks, " ms", 25);
        }
    }
}

const Group sandbox_group("sandbox", bench_sandbox);

}  // namespace squads::testing
