#include <fmt/format.h>

#include <csignal>

#include "bench.hpp"
#include "console/client/client.hpp"

namespace squads::testing {
namespace {

double milliseconds_of(const std::function<void()>& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began)
        .count();
}

double percentile(std::vector<double> samples, size_t percent) {
    std::ranges::sort(samples);
    return samples.at(samples.size() * percent / 100);
}

double resident_mb(const Console& console) {
    const std::string status = read_file(fmt::format("/proc/{}/status", console.process.pid()));
    return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

void in_journal(Bench& bench, const std::string& statements) {
    const Result result =
        bench.spawn({"sqlite3", bench.home / ".local/state/squads/journal.db", statements}).wait();
    if (result.exit != 0) {
        throw failed("bench", result.err);
    }
}

// Copies of the first, each with its rows and its folder.
void copy_run(Bench& bench, int count) {
    in_journal(bench, fmt::format(R"(
        INSERT INTO runs SELECT NULL, printf('20200101-%06d-copy0', value), project, target, headline,
            status, started_at, duration_ms, budget, settings, workspace, team
        FROM runs, generate_series(2, {}) WHERE number = 1)",
                                  count));
    for (const char* table : {"plans", "tasks", "attempts", "events"}) {
        in_journal(bench, fmt::format(R"(
            CREATE TEMP TABLE copy AS SELECT {0}.*, value FROM {0}, generate_series(2, {1});
            UPDATE copy SET run = value; ALTER TABLE copy DROP value;
            INSERT INTO {0} SELECT * FROM copy)",
                                      table, count));
    }
    for (int number = 2; number <= count; ++number) {
        make_folders(bench.project / fmt::format(".squad/runs/20200101-{:06}-copy0", number));
    }
}

double read_time(const Console& console, const std::string& path) {
    Line line(console.port);
    std::vector<double> times(200);
    for (double& time : times) {
        time = milliseconds_of([&] {
            line.send(console.request("GET /api/" + path));
            if (const Answer answer = line.receive(); answer.status != 200) {
                throw failed("bench", answer.body);
            }
        });
    }
    return percentile(times, 95);
}

void measure_start(Bench& bench) {
    std::vector<double> ours;
    std::vector<double> node;
    for (int round = 0; round < 21; ++round) {
        std::optional<Console> console;
        ours.push_back(milliseconds_of([&] { console.emplace(bench).call("GET /"); }));
        node.push_back(bench.time({{{"node", "-e", "0"}}}, 1)[0]);
    }
    report("`console`, until it has served the page",
           fmt::format("{:.1f} ms; node {:.1f} ms", percentile(ours, 50), percentile(node, 50)),
           percentile(ours, 50) / percentile(node, 50), "x", 1.5);
}

void measure_reads(Bench& bench, const Console& console, const std::string& live) {
    std::string each;
    double worst = 0;
    for (const char* path :
         {"runs?limit=50", "runs/active", "runs/20200101-005000-copy0", "planning", "dashboard",
          "teams", "stories", "squads", "config", "cost?by=day"}) {
        const double time = read_time(console, path);
        each += fmt::format("{}`{}` {:.1f}", each.empty() ? "" : ", ",
                            split(path, '?')[0].substr(0, 11), time);
        worst = std::max(worst, time);
    }
    report("The slowest API read with 10,000 runs, 95th percentile", each, worst, " ms", 10);
    report("The console after those reads", "its peak resident size", resident_mb(console), " MB",
           25);

    const double alone = read_time(console, "runs/" + live);
    std::vector<Line> streams;
    for (int count = 0; count < 50; ++count) {
        streams.push_back(console.stream("/api/runs/" + live + "/stream"));
        streams.back().next("events");
    }
    report("A read beside 50 streams of a live run", fmt::format("{:.1f} ms with none", alone),
           read_time(console, "runs/" + live), " ms", 10);
    const std::string zipped =
        bench.spawn({"gzip", "-c", BUILD_DIR "/share/squads/console/app.js"}).wait().out;
    report("The page's script", "gzipped", static_cast<double>(zipped.size()) / 1000, " KB", 200);
}

Json chain(int count, int width, const Json& step) {
    Json steps;
    for (int number = 0; number < count; ++number) {
        steps.push_back(step);
        steps.back()["name"] = fmt::format("t{}", number);
        if (number >= width) {
            steps.back()["dependsOn"] = {fmt::format("t{}", number - width)};
        }
    }
    return steps;
}

void measure_console() {
    Bench bench;
    bench.json({"init"});
    bench.json({"run", "feature", "x", "--echo"});
    copy_run(bench, 10'000);
    measure_start(bench);

    bench.recipe(chain(1000, 250, {{"prompt", "{{task}}"}}));
    const std::string large = bench.json({"run", "r.json", "x", "--echo"})["id"];
    in_journal(bench, R"(
        INSERT OR IGNORE INTO events SELECT number, value, started_at, 't' || (value % 1000), 'tool',
            json_object('tool', 'Read', 'detail', 'src/checkout/part' || value || '.js')
        FROM runs, generate_series(1, 100000) WHERE number = 10001)");
    Json steps = chain(61, 1, {{"run", "sleep 0.08"}});
    steps[0]["approval"] = true;
    bench.recipe(steps);
    const std::string live = bench.json({"run", "r.json", "--detach"})["id"];

    const Console console(bench);
    measure_reads(bench, console, live);
    const Result browsed = console.browse("timing", {large});
    if (browsed.exit != 0) {
        throw failed("bench", browsed.err);
    }
    const Json seen = browsed.json();
    report("From an event to the page's next frame, 95th percentile",
           fmt::format("median {:.0f} ms", percentile(seen["delays"], 50)),
           percentile(seen["delays"], 95), " ms", 50);
    report("A frame while scrolling 1,000 tasks and 100,000 events, 95th percentile",
           fmt::format("at 60 Hz it is 16.7 ms; loaded in {} ms", seen["loadMs"].get<int>()),
           percentile(seen["frames"], 95), " ms", 17);
}

const Group console_group("console", measure_console);

}  // namespace
}  // namespace squads::testing
