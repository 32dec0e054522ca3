#include "executions.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::activity {
namespace {

using Executions = std::vector<Execution>;

Executions find_executions(const Host& host, const ExecutionFilter& filter) {
    auto all = host.get<Executions>("journal.executions", filter);
    std::ranges::move(host.get<Executions>("memory.executions", filter), std::back_inserter(all));
    std::ranges::stable_sort(all, std::greater(), &Execution::started_at);
    all.resize(filter.limit == 0 ? all.size() : std::min(all.size(), filter.limit));
    if (all.empty() && !filter.squad.empty()) {
        host.call("memory.list", {{"squad", filter.squad}});  // It refuses a mistyped name.
    }
    if (!all.empty()) {
        const Json origins = host.call("triggers.origins").data;
        for (Execution& execution : all) {
            execution.trigger = origins.value(execution.run, execution.trigger);
        }
    }
    return all;
}

std::string who(const Execution& execution) {
    return (execution.squad.empty() ? execution.target : execution.squad) + "/" + execution.agent;
}

std::string when(const Execution& execution) {
    return format_local_time(parse_iso_time(execution.started_at).value_or(0), "%F %H:%M");
}

std::string tokens_of(const Execution& execution) {
    const std::optional<Tokens>& tokens = execution.tokens;
    return tokens ? fmt::format("{} in, {} out",
                                tokens->input + tokens->cache_write + tokens->cache_read,
                                tokens->output)
                  : "";
}

Row row_of(const Execution& execution) {
    return {who(execution),
            std::string(name_of(execution.status)),
            execution.duration_ms ? format_duration(*execution.duration_ms) : "",
            execution.cost_usd ? format_usd(*execution.cost_usd) : "",
            when(execution),
            execution.id};
}

Reply table_reply(const Executions& executions, bool verbose) {
    Block table = view::table({"agent", "status", "time", "cost", "started", "id"}, {});
    if (verbose) {
        table.columns.insert(table.columns.end(), {"tokens", ""});
    }
    for (const Execution& execution : executions) {
        Row& row = table.rows.emplace_back(row_of(execution));
        if (verbose) {
            row.insert(row.end(), {tokens_of(execution),
                                   execution.error.empty() ? execution.outcome : execution.error});
        }
    }
    return {.data = {{"executions", executions}},
            .view = {executions.empty() ? view::text("No executions match.") : std::move(table)}};
}

struct Stats {
    size_t total = 0;
    size_t completed = 0;
    size_t failed = 0;
    size_t running = 0;
    std::int64_t avg_duration_ms = 0;
    double cost_usd = 0;
    SQUADS_FIELDS(total, completed, failed, running, avg_duration_ms, cost_usd)

    void add(const Execution& execution) {
        ++total;
        completed += execution.status == TaskStatus::Completed ? 1 : 0;
        failed += execution.status == TaskStatus::Failed ? 1 : 0;
        running += execution.status == TaskStatus::Running ? 1 : 0;
        cost_usd = to_usd(to_micros(cost_usd) + to_micros(execution.cost_usd.value_or(0)));
        if (execution.duration_ms) {
            avg_duration_ms = (duration_ms += *execution.duration_ms) / ++timed;
        }
    }

    Row row(std::string name) const {
        return {std::move(name),
                std::to_string(total),
                std::to_string(completed),
                std::to_string(failed),
                timed > 0 ? format_duration(avg_duration_ms) : "",
                format_usd(cost_usd)};
    }

    std::int64_t duration_ms = 0;
    std::int64_t timed = 0;
};

// Of checked tasks. The time and the cost include rework.
struct Scorecard {
    std::string backend;
    std::string model;
    int checked = 0;
    int passed = 0;
    int reworks = 0;
    double pass_rate = 0;
    double reworks_per_task = 0;
    std::int64_t duration_ms_per_task = 0;
    double cost_usd_per_task = 0;
    SQUADS_FIELDS(backend, model, checked, passed, reworks, pass_rate, reworks_per_task,
                  duration_ms_per_task, cost_usd_per_task)

    void add(const Execution& execution) {
        ++checked;
        passed += execution.checked == CheckResult::Passed ? 1 : 0;
        reworks += execution.reworks;
        pass_rate = static_cast<double>(passed) / checked;
        reworks_per_task = static_cast<double>(reworks) / checked;
        duration_ms_per_task = (duration_ms += execution.duration_ms.value_or(0)) / checked;
        cost_usd_per_task = to_usd((cost += to_micros(execution.cost_usd.value_or(0))) / checked);
    }

    std::int64_t duration_ms = 0;
    Micros cost = 0;
};

}  // namespace

Reply compare_backends(const Host& host, const ViewRequest& request) {
    std::map<std::pair<std::string, std::string>, Scorecard> records;
    for (const Execution& execution :
         find_executions(host, {.squad = request.squad, .since = days_ago(request.days)})) {
        if (execution.checked != CheckResult::Unchecked) {
            const std::string model = request.by == "model" ? execution.model : "";
            records.try_emplace({execution.backend, model}, Scorecard{execution.backend, model})
                .first->second.add(execution);
        }
    }
    Reply reply{.data = {{"days", request.days}, {"backends", Json::array()}},
                .view = {view::heading("Checked tasks of the last " +
                                       format_count(static_cast<size_t>(request.days), "day")),
                         view::table({request.by, "tasks", "passed", "reworks each", "time each",
                                      "cost each"},
                                     {})}};
    for (const auto& [key, record] : records) {
        reply.data["backends"].push_back(record);
        reply.view[1].rows.push_back(
            {std::string(trim(record.backend + " " + record.model)), std::to_string(record.checked),
             fmt::format("{:.0f}%", 100 * record.pass_rate),
             fmt::format("{:.1f}", record.reworks_per_task),
             format_duration(record.duration_ms_per_task), format_usd(record.cost_usd_per_task)});
    }
    if (records.empty()) {
        reply.view[1] = view::text(
            "There are none. A task is checked if it has a `check`, or edits in a worktree.");
    }
    return reply;
}

Reply all_executions(const Host& host, const ExecutionFilter& filter) {
    return {.data = find_executions(host, filter)};
}

Reply list_executions(const Host& host, const Json& request) {
    auto filter = request.get<ExecutionFilter>();
    filter.limit = request.value("limit", size_t{20});
    return table_reply(find_executions(host, filter), false);
}

Reply show_execution(const Host& host, const ExecutionFilter& filter) {
    const Executions found =
        find_executions(host, filter.id == "last" ? ExecutionFilter{.limit = 1} : filter);
    const auto exact = std::ranges::find(found, filter.id, &Execution::id);
    if (found.empty()) {
        throw invalid("unknown_execution", fmt::format("there is no execution '{}'", filter.id),
                      "See `squads exec list`.");
    }
    if (found.size() > 1 && exact == found.end()) {
        throw invalid("ambiguous",
                      fmt::format("more than one execution begins with '{}': {}, {}", filter.id,
                                  found[0].id, found[1].id),
                      "Give more of the id.");
    }
    const Execution& execution = exact == found.end() ? found.front() : *exact;
    const Row row = row_of(execution);
    std::vector<Row> facts{{"agent", row[0]},
                           {"status", row[1]},
                           {"started", row[4]},
                           {"time", row[2]},
                           {"cost", row[3]},
                           {"tokens", tokens_of(execution)},
                           {"backend", execution.backend},
                           {"model", execution.model},
                           {"trigger", execution.trigger},
                           {"outcome", execution.outcome},
                           {"error", execution.error}};
    std::erase_if(facts, [](const Row& fact) { return fact[1].empty(); });
    Reply reply{.data = execution,
                .view = {view::heading(execution.id), view::table({}, std::move(facts))}};
    if (!execution.run.empty()) {
        reply.view.push_back(
            view::note(fmt::format("\nIts result: squads logs {} {}", execution.run,
                                   shell_quote(execution.id.substr(execution.run.size() + 1)))));
    }
    return reply;
}

Reply execution_stats(const Host& host, const ExecutionFilter& filter) {
    Stats all;
    std::map<std::string, Stats> by_squad;
    std::map<std::string, Stats> by_agent;
    for (const Execution& execution : find_executions(host, filter)) {
        all.add(execution);
        by_agent[who(execution)].add(execution);
        if (!execution.squad.empty()) {
            by_squad[execution.squad].add(execution);
        }
    }
    Reply reply{.data = all,
                .view = {view::table(
                    {"", "executions", "completed", "failed", "average time", "cost"}, {})}};
    reply.data.update({{"bySquad", by_squad}, {"byAgent", by_agent}});
    for (const auto& [name, stats] : by_agent) {
        reply.view[0].rows.push_back(stats.row(name));
    }
    reply.view[0].rows.push_back(all.row("all"));
    return reply;
}

Reply history(const Host& host, const ViewRequest& request) {
    Reply reply = table_reply(
        find_executions(host, {.squad = request.squad, .since = days_ago(request.days)}),
        request.verbose);
    const Spending spending = read_spending(host, true);
    reply.data["costs"] = spending;
    reply.view.push_back(view::note("\n" + spending.lines));
    return reply;
}

}  // namespace squads::activity
