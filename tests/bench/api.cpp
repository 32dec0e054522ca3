#include <fmt/format.h>

#include "bench.hpp"
#include "support/model_server.hpp"

namespace squads::testing {

static void bench_api() {
    Bench bench;
    const ModelServer server([](const ModelRequest& request) {
        return request.turn == 0 && request.mentions("SEARCH")
                   ? use("grep", {{"pattern", "needle_\\w+\\("}})
                   : say("done");
    });
    bench.variables["ANTHROPIC_BASE_URL"] = server.url();
    bench.variables["ANTHROPIC_API_KEY"] = "dummy";
    bench.recipe(Json::array({{{"name", "a"}, {"permissions", "read"}, {"prompt", "{{task}}"}}}));
    bench.against_node("A run of one call on the api backend",
                       bench.product({"run", "r.json", "answer"}), std::nullopt);
    bench.against_node("`search` with no index", bench.product({"search", "review"}), std::nullopt);

    const std::string source = fmt::to_string(
        fmt::join(Words(100, "    const int value = compute(first, second);"), "\n"));
    for (int number = 0; number < 10'000; ++number) {
        bench.write(fmt::format("src/part{}/file{}.c", number / 100, number), source);
    }
    const std::vector<double> times = bench.time(
        {bench.product({"run", "r.json", "SEARCH"}), bench.product({"run", "r.json", "answer"})},
        5);
    report("The api backend's grep over 10,000 files of 100 lines",
           fmt::format("{:.0f} ms; {:.0f} ms without", times[0], times[1]), times[0] - times[1],
           " ms", std::nullopt);
}

const Group api_group("api", bench_api);

}  // namespace squads::testing
