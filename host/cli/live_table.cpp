#include "cli/live_table.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "journal/report.hpp"

namespace squads::cli {
namespace {

// Events are gathered for this long before a redraw; with none, only the clocks move.
constexpr std::int64_t gather_ms = 40;
constexpr std::int64_t tick_ms = 1000;

// If they do not all fit, the tasks that are doing something come first.
void keep_most_telling(std::vector<TaskReport>& tasks, size_t room) {
    if (tasks.size() > room) {
        std::ranges::stable_sort(tasks, {}, [](const TaskReport& task) {
            using enum TaskStatus;
            return task.status == Running || task.status == Waiting ? 0
                   : task.status == Failed                          ? 1
                   : task.status == Completed                       ? 3
                                                                    : 2;
        });
        tasks.resize(room);
    }
}

}  // namespace

LiveTable::~LiveTable() {
    terminal_.write(erasure());
}

void LiveTable::update(std::span<const journal::EventRecord> events) {
    for (const journal::EventRecord& event : events) {
        last_event_at_ = event.at;
        Activity& activity = activities_[event.task];
        if (event.type == "started") {
            activity = {describe_event(event), ""};
        } else if (event.type == ToolCall::type || event.type == Notice::type ||
                   event.type == "rejected" || event.type == "health") {
            activity.latest = describe_event(event);
        } else if (event.type == Denial::type) {
            activity.latest = "denied: " + describe_event(event);
        }
    }
    if (!std::exchange(stale_, true)) {
        redraw_after(gather_ms);
    }
}

void LiveTable::write_above(std::string_view text) {
    terminal_.write(erasure().append(text));
    lines_drawn_ = 0;
}

void LiveTable::hold(std::string_view text) {
    write_above(text);
    held_ = true;
}

void LiveTable::release() {
    if (std::exchange(held_, false)) {
        terminal_.write("\n");
    }
}

void LiveTable::redraw_after(std::int64_t milliseconds) {
    timer_ = loop_.after(milliseconds, [this] {
        stale_ = false;
        redraw();
        redraw_after(tick_ms);
    });
}

// The journal has durations as of the last commit.
RunReport LiveTable::report_as_of_now() const {
    RunReport report = journal::report_of(snapshot_);
    const std::int64_t now = now_ms();
    for (const journal::AttemptRecord& attempt : snapshot_.attempts) {
        TaskReport& task = report.results[attempt.task];
        if (task.status == TaskStatus::Running && attempt.number == task.attempts) {
            task.duration_ms += now - attempt.started_at - attempt.duration_ms;
        }
    }
    report.duration_ms += now - last_event_at_;
    report.cost_estimated = false;  // It always is while a call is under way.
    return report;
}

void LiveTable::redraw() {
    if (held_ || terminal_.is_behind()) {
        return;
    }
    RunReport report = report_as_of_now();
    const std::string heading = fmt::format("{} {}: {}", report.target, report.id, totals(report));
    std::erase_if(report.results, is_background);
    constexpr size_t other_lines = 4;
    keep_most_telling(report.results, std::max(terminal_.height(), other_lines + 1) - other_lines);

    std::vector<Row> rows;
    for (const TaskReport& task : report.results) {
        const Activity& activity = activities_[task.task];
        const bool busy = task.status == TaskStatus::Running && !activity.latest.empty();
        rows.push_back(
            task_row(task, task.error.value_or(busy ? activity.latest : activity.handoffs)));
    }
    const std::string drawn =
        terminal_.paint(Tone::Strong, fit_width(printable_line(heading), terminal_.width())) +
        "\n" + terminal_.table(task_columns, rows);
    terminal_.write(erasure() + drawn);
    lines_drawn_ = static_cast<size_t>(std::ranges::count(drawn, '\n'));
}

std::string LiveTable::erasure() const {
    return lines_drawn_ == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", lines_drawn_);
}

}  // namespace squads::cli
