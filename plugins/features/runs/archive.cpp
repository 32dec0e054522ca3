#include "archive.hpp"

#include <fmt/format.h>

#include <squads/support/files.hpp>
#include <squads/support/text.hpp>

namespace squads::runs {
namespace {

// Squad's ids are "2026-02-03T09-15-00-120Z".
std::string start_of_squad_run(std::string id) {
    if (id.size() != 24 || id[10] != 'T') {
        return {};
    }
    id[13] = id[16] = ':';
    id[19] = '.';
    return id;
}

std::string task_file_entry(const std::string& text, const std::string& key) {
    const size_t at = ("\n" + text).find("\n" + key + ": ");
    return at == std::string::npos
               ? ""
               : std::string(first_line(std::string_view(text).substr(at + key.size() + 2)));
}

void read_squad_results(const Json& summary, RunReport& report) {
    report.status = RunStatus::Completed;
    report.duration_ms = summary.value("durationMs", std::int64_t{0});
    for (const Json& result : summary.value("results", Json::array())) {
        const std::string agent = result.at("agent");
        report.results.push_back({.task = agent,
                                  .agent = agent,
                                  .status = result.value("exitCode", Json(0)) == 0
                                                ? TaskStatus::Completed
                                                : TaskStatus::Failed,
                                  .attempts = 1,
                                  .cost_usd = result.value("costUsd", 0.0),
                                  .duration_ms = result.value("durationMs", std::int64_t{0})});
        report.cost_usd =
            to_usd(to_micros(report.cost_usd) + to_micros(report.results.back().cost_usd));
    }
    for (const Json& failure : summary.value("failed", Json::array())) {
        const std::string agent = failure.at("agent");
        auto task = std::ranges::find(report.results, agent, &TaskReport::task);
        if (task == report.results.end()) {
            task = report.results.insert(task, {.task = agent, .agent = agent});
        }
        task->status = TaskStatus::Failed;
        task->error = failure.value("error", "");
    }
    if (std::ranges::count(report.results, TaskStatus::Failed, &TaskReport::status) > 0) {
        report.status = RunStatus::Failed;
    }
}

RunReport read_report(const fs::path& folder, const std::string& task_file) {
    const Json summary = parse_json(read_file_if_present(folder / "summary.json").value_or("{}"));
    if (summary.contains("status")) {
        return summary.get<RunReport>();
    }
    RunReport report{.status = RunStatus::Interrupted,
                     .target = task_file_entry(task_file, "recipe"),
                     .task = task_file_entry(task_file, "task"),
                     .started_at = start_of_squad_run(folder.filename())};
    if (!summary.empty()) {
        read_squad_results(summary, report);
        return report;
    }
    for (const std::string& name : names_in(folder / "artifacts")) {
        const std::string agent = fs::path(name).stem();
        report.results.push_back({.task = agent, .agent = agent, .status = TaskStatus::Completed});
    }
    return report;
}

}  // namespace

fs::path runs_folder(const Places& places) {
    return places.project / ".squad/runs";
}

std::optional<RunReport> read_archived_run(const Host& host, const std::string& id) {
    const fs::path folder = runs_folder(host.places()) / id;
    try {
        const std::optional<std::string> task_file = read_file_if_present(folder / "task.txt");
        if (!task_file) {
            return std::nullopt;
        }
        RunReport report = read_report(folder, *task_file);
        // A runner that is killed before its run is on record leaves a folder with only the task.
        if (report.started_at.empty() && report.results.empty()) {
            return std::nullopt;
        }
        report.id = id;
        report.run_dir = folder;
        // The paths that it recorded may be another machine's, or lead anywhere.
        for (TaskReport& task : report.results) {
            const fs::path artifact = folder / "artifacts" / (task.task + ".md");
            const bool ours =
                is_plain_name(task.task) && fs::is_regular_file(fs::symlink_status(artifact));
            task.artifact_path = ours ? std::optional(artifact.string()) : std::nullopt;
        }
        return report;
    } catch (const std::exception& error) {
        host.warn(fmt::format("cannot read the run in {}: {}", folder.string(), error.what()));
        return std::nullopt;
    }
}

std::string time_key(std::string_view id) {
    std::string digits;
    std::ranges::copy_if(id, std::back_inserter(digits),
                         [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return digits.substr(0, 14);
}

}  // namespace squads::runs
