#include <fmt/format.h>

#include "bench.hpp"
#include "trackers/servers/tracker_server.hpp"

namespace squads::testing {
namespace {

void measure_issues() {
    Bench bench;
    TrackerServer github(Service::GitHub);
    github.connect(bench);
    Words repositories;
    for (int repository = 0; repository < 10; ++repository) {
        repositories.push_back(fmt::format("repo{}", repository));
    }
    // One page made beforehand, or the stand-in's own work would be timed too.
    Json page = Json::array();
    for (int number = 1; number <= 30; ++number) {
        page.push_back({{"number", number},
                        {"title", "An issue"},
                        {"state", "open"},
                        {"labels", {"bug"}},
                        {"body", std::string(3000, 'x')}});
    }
    github.fail(
        {.body = page.dump(), .headers = {{"Content-Type", "application/vnd.github+json"}}});
    github.delay(200);
    const double milliseconds = bench.time(
        {bench.product({"issues", "-r", fmt::to_string(fmt::join(repositories, ","))})}, 10)[0];
    report("`issues` over 10 repositories, at 200 ms a request", "300 issues", milliseconds / 1000,
           " s", 0.5);
}

const Group trackers_group("trackers", measure_issues);

}  // namespace
}  // namespace squads::testing
