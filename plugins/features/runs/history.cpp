#include "history.hpp"

#include <squads/orders.hpp>

#include <fmt/format.h>

#include <set>
#include <span>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "archive.hpp"

namespace squads::runs {
namespace {

struct FoundRun {
    RunReport report;  // Of a journalled run, it may have only the id.
    bool archived = false;
};

// Newest first; 0 is no limit.
std::vector<FoundRun> find_runs(const Host& host, const std::string& prefix, size_t limit) {
    std::vector<FoundRun> found;
    std::set<std::string> journalled;
    for (RunReport& report :
         host.get<std::vector<RunReport>>("journal.runs", {{"prefix", prefix}, {"limit", limit}})) {
        journalled.insert(report.id);
        found.push_back({std::move(report)});
    }
    const bool full = limit > 0 && found.size() == limit;
    const std::string oldest = full ? time_key(found.back().report.id) : "";

    const Row names = names_in(runs_folder(host.places()));
    size_t added = 0;
    for (auto name = names.rbegin(); name != names.rend() && (limit == 0 || added < limit);
         ++name) {
        if (!name->starts_with(prefix) || journalled.contains(*name) || time_key(*name) <= oldest ||
            host.get<bool>("journal.has", {{"id", *name}})) {
            continue;
        }
        if (std::optional<RunReport> report = read_archived_run(host, *name)) {
            const auto later = std::ranges::find_if(found, [&](const FoundRun& run) {
                return run.report.started_at < report->started_at;
            });
            found.insert(later, {std::move(*report), true});
            ++added;
        }
    }
    found.resize(limit == 0 ? found.size() : std::min(limit, found.size()));
    return found;
}

FoundRun find_run(const Host& host, const std::string& reference) {
    const bool last = reference.empty() || reference == "last";
    // A whole id needs no listing of all the runs' folders.
    if (!last && host.get<bool>("journal.has", {{"id", reference}})) {
        return {{.id = reference}};
    }
    std::vector<FoundRun> found = find_runs(host, last ? "" : reference, last ? 1 : 3);
    if (found.size() > 1) {
        throw invalid(
            "ambiguous",
            fmt::format("more than one run begins with '{}': {}, {}{}", reference,
                        found[0].report.id, found[1].report.id, found.size() > 2 ? ", …" : ""),
            "Give more of the id.");
    }
    if (!found.empty()) {
        return std::move(found.front());
    }
    if (last) {
        throw invalid("unknown_run", "this project has no runs yet",
                      "Start one: squads run feature \"a task\"");
    }
    // A whole id finds a run of any project.
    return {host.get<RunReport>("journal.run", {{"id", reference}})};
}

RunReport full_report(const Host& host, const FoundRun& run) {
    return run.archived ? run.report : host.get<RunReport>("journal.run", {{"id", run.report.id}});
}

Reply follow(const Host& host, const RunReference& request, FollowMode mode) {
    return {.follow = Follow{find_journalled_run(host, request.run), mode, request.task}};
}

void narrow_to_task(RunReport& report, const std::string& wanted) {
    Row names;
    for (const TaskReport& task : report.results) {
        names.push_back(task.task);
    }
    std::erase_if(report.results, [&](const TaskReport& task) { return task.task != wanted; });
    if (report.results.empty()) {
        throw invalid("unknown_task", fmt::format("the run has no task '{}'", wanted),
                      suggest(wanted, names));
    }
}

// `most_lines` of each are shown; 0 is all.
Reply artifacts_reply(const RunReport& report, size_t most_lines = 0) {
    Reply reply{.data = report};
    for (size_t position = 0; position < report.results.size(); ++position) {
        const TaskReport& task = report.results[position];
        const std::optional<std::string> artifact =
            task.artifact_path && is_file(*task.artifact_path)
                ? std::optional(read_plain_file(*task.artifact_path))
                : std::nullopt;
        reply.data["results"][position]["artifact"] = artifact;
        reply.view.push_back(
            view::heading(fmt::format("── {} ({})", task.task, name_of(task.status))));
        if (!artifact) {
            reply.view.push_back(view::note(task.artifact_path ? *task.artifact_path + " is gone"
                                                               : task.error.value_or("no result")));
        } else if (const auto lines =
                       most_lines > 0 ? split(*artifact, '\n') : std::vector<std::string_view>();
                   lines.size() > most_lines) {
            reply.view.insert(
                reply.view.end(),
                {view::text(fmt::to_string(fmt::join(std::span(lines).first(most_lines), "\n"))),
                 view::note(fmt::format("… and {} more",
                                        format_count(lines.size() - most_lines, "line")))});
        } else {
            reply.view.push_back(view::text(*artifact));
        }
    }
    return reply;
}

}  // namespace

std::string find_journalled_run(const Host& host, const std::string& reference) {
    const FoundRun run = find_run(host, reference);
    if (run.archived) {
        throw invalid(
            "archived",
            fmt::format(
                "the run {} was made by another tool or in another place, and can only be read",
                run.report.id),
            "See its results with `squads logs`.");
    }
    return run.report.id;
}

Reply list_runs(const Host& host, const ListRequest& request) {
    Json runs = Json::array();
    std::vector<Row> rows;
    for (const auto& [report, archived] : find_runs(host, "", request.limit)) {
        runs.push_back(report);
        runs.back().erase("results");
        runs.back().erase("savedMs");
        rows.push_back({report.id, std::string(name_of(report.status)), report.target,
                        format_duration(report.duration_ms), format_usd(report.cost_usd),
                        clip(first_line(report.task), 60)});
    }
    Block shown = rows.empty() ? view::text("This project has no runs yet.")
                               : view::table({"run", "status", "target", "time", "cost", "task"},
                                             std::move(rows));
    return {.data = {{"runs", std::move(runs)}}, .view = {std::move(shown)}};
}

Reply run_ids(const Host& host, const Nothing&) {
    Row ids{"last"};
    for (const FoundRun& run : find_runs(host, "", 50)) {
        ids.push_back(run.report.id);
    }
    return {.data = ids};
}

Reply find_report(const Host& host, const RunReference& request) {
    return host.call("journal.run", {{"id", find_journalled_run(host, request.run)}});
}

Reply show_run(const Host& host, const RunReference& request) {
    const auto [report, archived] = find_run(host, request.run);
    if (!archived) {
        return {.follow = Follow{report.id, FollowMode::Summary}};
    }
    std::vector<Row> rows;
    for (const TaskReport& task : report.results) {
        rows.push_back({task.task, std::string(name_of(task.status)),
                        format_duration(task.duration_ms), format_usd(task.cost_usd),
                        task.error.value_or("")});
    }
    Json data = report;
    data["archived"] = true;
    return {.data = std::move(data),
            .view = {view::table({"task", "status", "time", "cost", ""}, std::move(rows)),
                     view::text(fmt::format("\n{} {}", report.target, name_of(report.status)))}};
}

Reply logs(const Host& host, const RunReference& request) {
    RunReport report = full_report(host, find_run(host, request.run));
    if (!request.task.empty()) {
        narrow_to_task(report, request.task);
    }
    if (request.follow || request.events) {
        return follow(host, {.run = report.id, .task = request.task},
                      request.follow ? FollowMode::Log : FollowMode::History);
    }
    return artifacts_reply(report);
}

Reply attach(const Host& host, const RunReference& request) {
    return follow(host, request, FollowMode::Attach);
}

Reply cancel(const Host& host, const RunReference& request) {
    const std::string id = find_journalled_run(host, request.run);
    host.call("engine.cancel", {{"id", id}});
    const bool running =
        host.get<RunReport>("journal.run", {{"id", id}}).status == RunStatus::Running;
    return {
        .view = {view::note(running ? "Waiting for the run to stop…" : "The run is not running.")},
        .follow = Follow{id, FollowMode::Wait}};
}

Reply steer(const Host& host, const RunReference& request) {
    const std::string id = find_journalled_run(host, request.run);
    const Json message =
        host.call("engine.post", PostRequest{.id = id, .to = request.task, .text = request.message})
            .data["id"];
    return {
        .data = {{"id", id}, {"task", request.task}, {"message", message}, {"status", "queued"}},
        .view = {view::text(fmt::format("Queued for {}.", request.task)),
                 view::note(host.get<RunReport>("journal.roster", {{"id", id}}).status ==
                                    RunStatus::Running
                                ? "See it arrive: squads logs -f " + id
                                : "It waits until the run goes on: squads resume " + id)}};
}

Reply explain_demo(const Host& host, const RunReference& request) {
    Reply reply = artifacts_reply(host.get<RunReport>("journal.run", {{"id", request.run}}), 4);
    reply.view.insert(reply.view.begin(),
                      view::text("\nEach artifact is what that agent would be sent:"));
    reply.view.push_back(
        view::text("\nFor a real run, in a repository, with Claude Code installed:\n  squads run "
                   "feature \"add a --verbose flag\" --budget 5"));
    return reply;
}

}  // namespace squads::runs
