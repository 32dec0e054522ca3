#include "load.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <thread>

#include "listing.hpp"
#include "workers.hpp"

namespace squads::sessions {
namespace {

// The kernel counts processor time in steps of 10 ms.
constexpr std::chrono::milliseconds sample_time(400);

struct Load {
    pid_t pid = 0;
    std::string kind;
    std::string name;
    std::optional<std::string> squad;
    std::optional<std::string> cwd;
    std::string started_at;
    std::optional<double> cost_usd;
    bool cost_estimated = false;
    std::int64_t cpu_percent = 0;  // Of one core.
    std::uint64_t memory_bytes = 0;
    SQUADS_FIELDS(pid, kind, name, squad, cwd, started_at, cost_usd, cost_estimated, cpu_percent,
                  memory_bytes)
};

struct Sample {
    std::chrono::steady_clock::time_point taken;
    std::map<pid_t, Process> trees;  // Each worker's totals.
};

// A process counts for the nearest worker above it, and so only once.
Sample take_sample(const std::vector<Load>& loads) {
    Sample sample{std::chrono::steady_clock::now()};
    for (const Load& load : loads) {
        sample.trees[load.pid] = {};
    }
    std::map<pid_t, Process> all;
    for (const pid_t pid : all_pids()) {
        if (const std::optional<Process> process = read_process(pid)) {
            all.emplace(pid, *process);
        }
    }
    for (const auto& [pid, process] : all) {
        auto above = all.find(pid);
        while (above != all.end() && !sample.trees.contains(above->first)) {
            above = all.find(above->second.parent);
        }
        if (above != all.end()) {
            sample.trees[above->first].cpu_ms += process.cpu_ms;
            sample.trees[above->first].memory_bytes += process.memory_bytes;
        }
    }
    return sample;
}

void measure(std::vector<Load>& loads) {
    Sample before = take_sample(loads);
    std::this_thread::sleep_for(sample_time);
    Sample after = take_sample(loads);
    const std::int64_t elapsed_ms = (after.taken - before.taken) / std::chrono::milliseconds(1);
    for (Load& load : loads) {
        const std::int64_t used_ms = after.trees[load.pid].cpu_ms - before.trees[load.pid].cpu_ms;
        load.cpu_percent = std::max<std::int64_t>(100 * used_ms / elapsed_ms, 0);
        load.memory_bytes = after.trees[load.pid].memory_bytes;
    }
    std::ranges::stable_sort(loads, std::greater(), &Load::cpu_percent);
}

}  // namespace

Reply measure_load(const Host& host, const Nothing&) {
    Workers workers(host);
    Census& census = workers.census;
    census.add_costs();
    std::vector<Load> loads;
    loads.reserve(census.sessions.size() + workers.servers.size());
    for (const Session& session : census.sessions) {
        loads.push_back({session.pid, "session", session.tool, session.squad, session.cwd,
                         session.started_at, session.cost_usd, session.cost_estimated});
    }
    for (const Server& server : workers.servers) {
        loads.push_back(
            {server.pid, "server", server.name, std::nullopt, server.cwd, server.started_at});
    }
    View shown{view::text(census.headline())};
    if (!loads.empty()) {
        measure(loads);
        shown.push_back(
            view::table({"pid", "name", "squad", "cpu", "memory", "up", "cost", "folder"}, {}));
    }
    for (const Load& load : loads) {
        shown.back().rows.push_back({std::to_string(load.pid), load.name, load.squad.value_or("-"),
                                     fmt::format("{}%", load.cpu_percent),
                                     format_bytes(load.memory_bytes), time_since(load.started_at),
                                     cost_cell(load.cost_usd, load.cost_estimated),
                                     folder_cell(host, load.cwd)});
    }
    if (!census.runs().empty()) {
        shown.insert(shown.end(), {view::heading("Runs"), run_table(host, census.runs())});
    }
    return {.data = {{"processes", loads}, {"runs", census.runs()}}, .view = std::move(shown)};
}

}  // namespace squads::sessions
