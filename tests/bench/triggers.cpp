#include <fmt/format.h>

#include "bench.hpp"

namespace squads::testing {

// None is due, so this is the cost of deciding. No two conditions are alike.
static void bench_triggers() {
    Bench bench;
    for (int squad = 0; squad < 10; ++squad) {
        std::string list;
        for (int number = 100 * squad; number < 100 * (squad + 1); ++number) {
            const std::string conditions[] = {
                fmt::format("SELECT value > {} FROM latest_metrics WHERE name = 'daily_cost_usd'",
                            number),
                fmt::format("cron: {} {} 29 2 *", number % 60, number % 24),
                fmt::format("SELECT max(value) > {} FROM latest_metrics", 1000 + number),
                fmt::format("event: build.{}", number)};
            list += fmt::format("  - {{name: t{}, condition: \"{}\"}}\n", number,
                                conditions[number % 4]);
        }
        bench.write(fmt::format(".agents/squads/squad{}/SQUAD.md", squad),
                    fmt::format("---\ntriggers:\n{}---\n", list));
        bench.write(fmt::format(".agents/squads/squad{}/lead.md", squad), "Lead.\n");
    }
    bench.time({bench.product({"trigger", "sync"})}, 1);
    if (bench.json({"trigger", "tick"})["triggers"] != 1000) {
        throw std::runtime_error("the triggers were not all synced");
    }
    bench.against_node("`trigger tick`: 1,000 triggers, half of them SQL",
                       bench.product({"trigger", "tick"}), 3);

    bench.time({bench.product({"stack", "up", "postgres", "--engine", "native"})}, 1);
    bench.time({bench.product({"trigger", "sync"})}, 1);
    if (!bench.json({"trigger", "status"})["store"].get<std::string>().starts_with("PostgreSQL")) {
        throw std::runtime_error("the triggers did not move to PostgreSQL");
    }
    bench.against_node("The same on PostgreSQL", bench.product({"trigger", "tick"}), 3);
    bench.time({bench.product({"stack", "down"})}, 1);
}

const Group triggers_group("triggers", bench_triggers);

}  // namespace squads::testing
