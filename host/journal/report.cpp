#include "journal/report.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::journal {

namespace {

std::string describe_start(const Json& data) {
    std::string text = data.value("backend", "");
    if (const std::string model = data.value("model", ""); !model.empty()) {
        text += " " + model;
    }
    if (const int attempt = data.value("attempt", 1); attempt > 1) {
        text += fmt::format(", attempt {} (after {}){}", attempt, data.value("after", "a stop"),
                            data.contains("continues") ? ", same conversation" : "");
    }
    if (const auto handoffs = data.find("handoffs"); handoffs != data.end()) {
        const char* joiner = " ← ";
        for (const auto& [from, bytes] : handoffs->items()) {
            text += fmt::format("{}{} ({})", std::exchange(joiner, ", "), from,
                                format_bytes(bytes.get<size_t>()));
        }
    }
    return text;
}

std::string describe_ending(const Json& data) {
    Row parts;
    if (data.contains("durationMs")) {
        parts.push_back(format_duration(data["durationMs"]));
    }
    if (data.value("costUsd", 0.0) > 0) {
        parts.push_back(format_usd(data["costUsd"]));
    }
    if (data.contains("error")) {
        parts.push_back(data["error"]);
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string describe_event(const journal::EventRecord& event) {
    const Json& data = event.data;
    if (event.type == "started") {
        return describe_start(data) +
               (data.contains("executor") ? " (in " + data.value("executor", "") + ")" : "");
    }
    if (event.type == Thought::type || event.type == Throttled::type) {
        return format_duration(data.value("milliseconds", std::int64_t{0}));
    }
    if (event.type == ToolCall::type || event.type == Denial::type) {
        return data.value("tool", "") + " " + data.value("detail", "");
    }
    if (event.type == "began" || event.type == "resumed") {
        return fmt::format("{}: {} ({})", data.value("id", ""), data.value("target", ""),
                           data.value("source", ""));
    }
    if (event.type == "message") {
        const std::string from = data.value("from", lead_name);
        return fmt::format("{}{}: {}", data.value("status", ""),
                           from == lead_name ? "" : ", from " + from, data.value("text", ""));
    }
    if (event.type == "ended") {
        return data.value("status", "");
    }
    return data.contains("text") ? data["text"].get<std::string>() : describe_ending(data);
}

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
            .workspace = run.workspace,
            .project = run.project,
            .team = run.team};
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
        result.title = task.title;
        result.depends_on = task.depends_on;
        result.teammate = task.part == Part::Teammate;
        result.cleared = task.cleared;
        result.owner = task.owner.empty() ? std::nullopt : std::optional(task.owner);
        if (!task.question.empty() && result.status != TaskStatus::Interrupted &&
            snapshot.run.status != RunStatus::Cancelled) {
            result.question = task.question;
        }
        if (task.status == TaskStatus::Completed && !result.teammate) {
            result.artifact_path = snapshot.run.artifact(task.name);
        }
        if (task.failure && task.status != TaskStatus::Paused) {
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
