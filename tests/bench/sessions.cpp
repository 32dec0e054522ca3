#include <fmt/format.h>

#include <list>

#include "bench.hpp"
#include "support/own_processes.hpp"

namespace squads::testing {

// Beside `ps`, among 1,000 processes of which so many are assistants, in ten folders.
static int bench_crowd(size_t assistants) {
    constexpr size_t crowd_size = 1000;
    Bench bench;
    for (int squad = 0; squad < 10; ++squad) {
        bench.write(fmt::format(".agents/squads/squad{}/SQUAD.md", squad),
                    fmt::format("---\npaths: [part{}]\n---\n# Squad\n", squad));
    }
    for (const char* name : {"claude", "node"}) {
        fs::create_symlink("/bin/sleep", bench.root / "bin" / name);
    }
    std::list<Child> crowd;
    while (crowd.size() < crowd_size) {
        // Each interpreter needs a closer look, too.
        const char* other = crowd.size() % 10 == 0 ? "node" : "sleep";
        make_folders(bench.directory = bench.project / fmt::format("part{}", crowd.size() % 10));
        crowd.push_back(bench.spawn({"env", crowd.size() < assistants ? "claude" : other, "600"}));
    }
    bench.directory = bench.project;
    if (!eventually([&] { return bench.json({"sessions"})["sessions"].size() == assistants; })) {
        return 1;
    }
    const std::vector<double> times =
        bench.time({bench.product({"sessions"}), {{"ps", "-eo", "pid,args"}}}, 30);
    report(fmt::format("`sessions`: 1,000 processes, {} of them assistants", assistants),
           fmt::format("{:.1f} ms; `ps -eo pid,args` {:.1f} ms", times[0], times[1]),
           times[0] / times[1], "x", 1);
    return 0;
}

static void bench_sessions() {
    for (const size_t assistants : {size_t{10}, size_t{100}}) {
        if (with_own_processes([&] { return bench_crowd(assistants); }) != 0) {
            throw std::runtime_error("the sessions were not all found");
        }
    }
}

const Group sessions_group("sessions", bench_sessions);

}  // namespace squads::testing
