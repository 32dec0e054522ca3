#include <fmt/format.h>

#include "bench.hpp"
#include "support/model_server.hpp"

namespace squads::testing {

static void bench_backends() {
    Bench bench;
    constexpr int tasks = 20;
    Json steps;
    for (int step = 0; step < tasks; ++step) {
        steps.push_back({{"name", fmt::format("a{}", step)}, {"prompt", "go"}});
    }
    bench.recipe(steps);
    const auto overhead = [&](const std::string& work, int rounds) {
        const std::string direct = fmt::format(
            "for task in $(seq {}); do echo go | claude -p --model sonnet --verbose "
            "--output-format stream-json --permission-mode acceptEdits; done",
            tasks);
        const std::vector<double> times = bench.time(
            {bench.product({"run", "r.json", "--parallel", "1"}), {{"sh", "-c", direct}}}, rounds);
        report(
            work,
            fmt::format("{:.1f} ms a task; {:.1f} ms directly", times[0] / tasks, times[1] / tasks),
            (times[0] - times[1]) / tasks, " ms", 10);
    };
    bench.write_program(bench.root / "bin/claude",
                        "#!/bin/sh\necho '{\"type\": \"result\", \"result\": \"done\"}'\n");
    overhead("Overhead for a task, on a script that answers at once", 15);
    const ModelServer server(bench, [](const auto&) { return say("done"); });
    overhead("The same, on the real Claude Code", 5);
}

// Half are backends and half are commands. No code is loaded, so only their manifests matter.
static void bench_plugins() {
    Bench bench;
    bench.squads({"init"});
    Json backend = parse_json(bench.read(BUILD_DIR "/lib/squads/plugins/claude.json"));
    Json feature = parse_json(bench.read(BUILD_DIR "/lib/squads/plugins/catalog.json"));
    for (int number = 0; number < 100; ++number) {
        const std::string name = fmt::format("extra{}", number);
        Json manifest = number % 2 == 0 ? backend : feature;
        manifest["name"] = name;
        if (manifest.contains("backend")) {
            manifest["backend"]["aliases"] = {name + "-alias"};
        }
        for (Json& operation :
             manifest["operations"] = manifest.value("operations", Json::array())) {
            operation["name"] = name + operation["name"].get<std::string>();
            operation["command"] = operation.contains("command")
                                       ? name + " " + operation["command"].get<std::string>()
                                       : "";
        }
        bench.write(bench.root / "extra" / (name + ".json"), manifest.dump());
        bench.write(bench.root / "extra" / (name + ".so"), "");
    }
    const std::vector<double> times =
        bench.time({{{"env", "SQUADS_PLUGIN_PATH=" + (bench.root / "extra").string(), bench.program,
                      "status"}},
                    {{"env", "SQUADS_PLUGIN_PATH=", bench.program, "status"}}},
                   60);
    report("What 100 more plugins add to `status`",
           fmt::format("{:.1f} ms; {:.1f} ms without", times[0], times[1]), times[0] - times[1],
           " ms", 3);
}

const Group backends_group("backends", bench_backends);
const Group plugins_group("plugins", bench_plugins);

}  // namespace squads::testing
