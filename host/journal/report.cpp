#include "journal/report.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::journal {

TaskStatus true_status(TaskStatus recorded, RunStatus run) {
    const bool active = recorded == TaskStatus::Running || recorded == TaskStatus::Waiting;
    return active && run != RunStatus::Running ? TaskStatus::Interrupted : recorded;
}

RunReport report_of(const RunRecord& run, const Spend& spend) {
    return {.id = run.id,
            .status = run.status,
            .target = run.target,
            .task = run.headline,
            .run_dir = run.folder(),
            .started_at = format_iso_time(run.started_at),
            .duration_ms = run.duration_ms,
            .cost_usd = to_usd(spend.cost),
            .cost_estimated = spend.estimated,
            .budget_usd = run.budget ? std::optional(to_usd(*run.budget)) : std::nullopt,
            .tokens = spend.tokens,
            .workspace = run.workspace};
}

RunReport report_of(const Snapshot& snapshot) {
    std::vector<TaskReport> results;
    results.reserve(snapshot.tasks.size());
    for (const TaskRecord& task : snapshot.tasks) {
        TaskReport& result =
            results.emplace_back(TaskReport{task.name, task.agent, task.backend, task.model,
                                            true_status(task.status, snapshot.run.status)});
        result.reworks = task.reworks;
        result.receipt = task.receipt;
        if (task.status == TaskStatus::Completed) {
            result.artifact_path = snapshot.run.artifact(task.name);
        }
        if (task.failure) {
            result.error = task.failure->message;
            result.error_code = name_of(task.failure->kind);
            if (!task.failure->hint.empty()) {
                result.hint = task.failure->hint;
            }
        }
    }

    Spend total;
    std::int64_t busy_ms = 0;
    for (const AttemptRecord& attempt : snapshot.attempts) {
        TaskReport& result = results[attempt.task];
        ++result.attempts;
        result.cost_usd = to_usd(to_micros(result.cost_usd) + attempt.spend.cost);
        if (result.receipt) {
            result.receipt->cost_usd = result.cost_usd;
        }
        result.duration_ms += attempt.duration_ms;
        result.denied.insert(result.denied.end(), attempt.denials.begin(), attempt.denials.end());
        if (!attempt.directory.empty()) {
            result.workspace = attempt.directory;
        }
        total.cost += attempt.spend.cost;
        total.estimated |= attempt.spend.estimated;
        total.tokens.add(attempt.spend.tokens);
        busy_ms += attempt.duration_ms;
    }

    RunReport report = report_of(snapshot.run, total);
    report.saved_ms = std::max<std::int64_t>(busy_ms - report.duration_ms, 0);
    report.results = std::move(results);
    return report;
}

std::string export_event(const EventRecord& event) {
    return fmt::format(R"({{"sequence":{},"at":"{}","task":{},"type":"{}","data":{}}})",
                       event.sequence, format_iso_time(event.at), to_text(event.task), event.type,
                       to_text(event.data));
}

}  // namespace squads::journal
