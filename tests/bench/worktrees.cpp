#include <fmt/format.h>

#include "bench.hpp"

namespace squads::testing {
namespace {

constexpr int task_count = 20;
constexpr const char* small_check = "test -s d0/f0.txt";

void fill(Bench& bench, int files) {
    for (int file = 0; file < files; ++file) {
        bench.write(fmt::format("d{}/f{}.txt", file % 100, file), fmt::format("{:0>1000}\n", file));
    }
    bench.write(".gitignore", "r.json\n");
    bench.shell(
        "git init -q -b main && git add -A && git commit -qm files && git gc -q && git tag start");
    Json steps;
    for (int task = 0; task < task_count; ++task) {
        steps.push_back({{"name", fmt::format("t{}", task)},
                         {"run", fmt::format("echo more >> d{0}/f{0}.txt", task)}});
    }
    bench.recipe(steps);
}

// Each task is checked once, on the merged tree, as it is in a run.
Words shell_loop() {
    return {"sh", "-ec",
            fmt::format(R"(for n in $(seq 0 {}); do
        git worktree add -q -B t$n ../t$n
        (cd ../t$n && echo more >> d$n/f$n.txt && git commit -qam t$n)
        git merge -q t$n && {} && git worktree remove ../t$n
    done)",
                        task_count - 1, small_check)};
}

}  // namespace

static void bench_worktrees() {
    for (const int files : {100, 10'000}) {
        Bench bench;
        fill(bench, files);
        const Words run = bench.product({"run", "r.json", "--land", "--check", small_check}).argv;
        const auto reset = [&] { bench.shell("git reset -q --hard start"); };
        const auto reset_and_gc = [&] {
            bench.squads({"gc"});
            reset();
        };
        const std::vector<double> times =
            bench.time({{run, reset_and_gc}, {run, reset}, {shell_loop(), reset}}, 3);
        for (const size_t warm : {0, 1}) {
            report(fmt::format("{} tasks in worktrees of {} files, landed, {}", task_count, files,
                               warm == 1 ? "a later run" : "the first run"),
                   fmt::format("{:.0f} ms; shell loop {:.0f} ms", times[warm], times[2]),
                   times[warm] / times[2], "x", files == 100 ? std::nullopt : std::optional(0.5));
        }
    }
}

const Group worktrees_group("worktrees", bench_worktrees);

}  // namespace squads::testing
