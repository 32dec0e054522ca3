#include "cli/summary.hpp"

#include <fmt/format.h>

#include <squads/attempt.hpp>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/tally.hpp>
#include <squads/support/text.hpp>

#include "cli/progress.hpp"

namespace squads::cli {
namespace {

// Past this many, the table leaves out the tasks that went well.
constexpr size_t most_rows = 50;

bool failed_with(const TaskReport& task, FailureKind kind) {
    return task.error_code == name_of(kind);
}

std::string task_table(const Terminal& terminal, const RunReport& report, const fs::path& current) {
    std::vector<Row> rows;
    for (const TaskReport& task : report.results) {
        const bool telling = task.status != TaskStatus::Completed && task.attempts > 0;
        if (!is_background(task) &&
            (report.results.size() <= most_rows || (telling && rows.size() < most_rows))) {
            rows.push_back(
                task_row(task, task.artifact_path ? display_path(*task.artifact_path, current)
                               : task.status == TaskStatus::Waiting ? task.error.value_or("")
                                                                    : ""));
        }
    }
    return rows.empty() ? "" : terminal.table(task_columns, rows) + "\n";
}

std::string receipts(const Terminal& terminal, const RunReport& report) {
    std::vector<Row> rows;
    for (const TaskReport& task : report.results) {
        if (task.receipt && !is_racer(task) && report.results.size() <= most_rows) {
            const Receipt& receipt = *task.receipt;
            rows.push_back({task.task, std::string(name_of(receipt.result)),
                            receipt.commit.value_or("").substr(0, 7),
                            task.reworks > 0 ? std::to_string(task.reworks) : "",
                            std::string(trim(task.backend + " " + task.model)),
                            receipt.check
                                ? fmt::format("{} (exit {}{})", *receipt.check,
                                              receipt.exit_status.value_or(0),
                                              receipt.failed_before ? "; it failed before" : "")
                                : ""});
        }
    }
    return rows.empty()
               ? ""
               : terminal.table({"receipt", "result", "commit", "reworked", "by", "check"}, rows) +
                     "\n";
}

std::string whereabouts(const Terminal& terminal, const RunReport& report) {
    if (!report.edits) {
        return "";
    }
    std::string text = printable_line(report.edits->text) + "\n";
    for (const std::string& line : report.edits->next) {
        text += terminal.paint(Tone::Faint, printable_line(line)) + "\n";
    }
    return text;
}

std::string troubles(const Terminal& terminal, const RunReport& report) {
    std::string text;
    size_t count = 0;
    const auto add = [&](Tone tone, const std::string& label, const std::string& cause,
                         const std::string& hint) {
        if (count++ < most_rows) {
            text += fmt::format("{} {}\n", terminal.paint(tone, printable_line(label)),
                                replace_all(printable(cause), "\n", "\n  │ "));
            text +=
                hint.empty() ? "" : terminal.paint(Tone::Faint, "  " + printable_line(hint)) + "\n";
        }
    };
    for (const TaskReport& task : report.results) {
        for (const Denial& denial : task.denied) {
            add(Tone::Wary, task.task + " was denied:", denial.tool + " " + denial.detail,
                denial.hint);
        }
        if (task.receipt && !task.receipt->changed_tests.empty()) {
            add(Tone::Wary, task.task + " changed or deleted existing tests:",
                clip(fmt::to_string(fmt::join(task.receipt->changed_tests, ", ")), 1000), "");
        }
        if (task.question) {
            text +=
                terminal.paint(Tone::Wary, printable_line(task.task) + " needs your approval:") +
                "\n" + indented(*task.question) + "\n";
        } else if (task.status == TaskStatus::Failed) {
            add(Tone::Bad, task.task + " failed:", task.error.value_or(""), task.hint.value_or(""));
        } else if (task.status == TaskStatus::Skipped &&
                   !failed_with(task, FailureKind::Dependency)) {
            add(Tone::Wary, task.task + " did not start:", task.error.value_or(""),
                task.hint.value_or(""));
        }
    }
    return text.empty() ? "" : text + "\n";
}

std::string next_step(const RunReport& report) {
    if (const auto asking = std::ranges::find_if(
            report.results, [](const TaskReport& task) { return task.question.has_value(); });
        asking != report.results.end()) {
        return fmt::format("It is waiting for you: squads approve {0} {1}, or squads deny {0} {1}",
                           report.id, shell_quote(asking->task));
    }
    if (report.status == RunStatus::Completed) {
        return fmt::format("Read the results: squads logs {}", report.id);
    }
    if (report.status == RunStatus::Running) {
        return fmt::format("Watch it: squads attach {}", report.id);
    }
    const bool at_cap = std::ranges::any_of(report.results, [](const TaskReport& task) {
        return failed_with(task, FailureKind::RunCap) || failed_with(task, FailureKind::TaskCap);
    });
    if (at_cap) {
        const double higher =
            std::max(std::ceil(2 * report.cost_usd), report.budget_usd.value_or(0));
        return fmt::format(
            "The work so far is kept. Go on with a higher total: squads resume {} --budget {}",
            report.id, higher);
    }
    return fmt::format("Finished tasks are kept. Go on with: squads resume {}", report.id);
}

}  // namespace

bool is_background(const TaskReport& task) {
    return task.cleared || (task.teammate && task.status != TaskStatus::Running &&
                            task.status != TaskStatus::Failed && task.cost_usd == 0);
}

Row task_row(const TaskReport& task, std::string detail) {
    return {task.task + (task.owner ? " (" + *task.owner + ")" : ""),
            std::string(name_of(task.status)),
            task.attempts > 0 ? format_duration(task.duration_ms) : "",
            task.cost_usd > 0 ? format_usd(task.cost_usd) : "", std::move(detail)};
}

std::string totals(const RunReport& report) {
    size_t tasks = 0;
    size_t completed = 0;
    for (const TaskReport& task : report.results) {
        tasks += counts(task) ? 1 : 0;
        completed += counts(task) && task.status == TaskStatus::Completed ? 1 : 0;
    }
    return fmt::format("{} of {}, {}, {}{}{}", completed, format_count(tasks, "task"),
                       format_duration(report.duration_ms), report.cost_estimated ? "about " : "",
                       format_usd(report.cost_usd),
                       report.budget_usd ? " of " + format_usd(*report.budget_usd) : "");
}

std::string summary(const Terminal& terminal, const RunReport& report, const fs::path& current) {
    const std::string_view status = name_of(report.status);
    const auto unchecked = std::ranges::count_if(report.results, [](const TaskReport& task) {
        return task.receipt && task.receipt->result == CheckResult::Unchecked;
    });
    // Below this it is rounding, not parallelism.
    constexpr std::int64_t least_saving_ms = 50;
    return fmt::format(
        "{}{}{}{} {}: {}{}{}\n{}{}\n", task_table(terminal, report, current),
        receipts(terminal, report), troubles(terminal, report),
        terminal.paint(Tone::Strong, printable_line(report.target)),
        terminal.paint(tone_of_status(status), status), totals(report),
        unchecked > 0 ? fmt::format("; {} unchecked", unchecked) : "",
        report.saved_ms >= least_saving_ms
            ? fmt::format("; {} saved by running in parallel", format_duration(report.saved_ms))
            : "",
        whereabouts(terminal, report),
        terminal.paint(Tone::Faint, printable_line(next_step(report))));
}

}  // namespace squads::cli
