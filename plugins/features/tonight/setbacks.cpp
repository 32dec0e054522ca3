#include "setbacks.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>

namespace squads::tonight {
namespace {

constexpr std::int64_t minute_ms = 60'000;

bool has_setback(const Pursuit& goal) {
    using enum FailureKind;
    const TaskReport* task = goal.next_task();
    if (task == nullptr ||
        (task->status != TaskStatus::Failed && task->status != TaskStatus::Skipped)) {
        return false;
    }
    const std::optional<FailureKind> kind = failure_of(*task);
    return kind == SharedCap || kind == Quota || kind == Outage || kind == RateLimit;
}

// The runner reads the balances each minute, so a task can meet the old cap for that long.
std::int64_t renewal_of_cap(const TaskReport& task, const Night& night) {
    for (const Period period : {Period::Day, Period::Week, Period::Month}) {
        if (task.error.value_or("").find(fmt::format("the {} budget", name_of(period))) !=
            std::string::npos) {
            return start_of(period, night.wrap_up_at()) + minute_ms;
        }
    }
    return 0;
}

std::optional<std::int64_t> retry_time(const TaskReport& task, const Night& night,
                                       const std::vector<RunEvent>& events) {
    std::int64_t stopped_at = 0;
    std::int64_t time = 0;
    std::int64_t pause = 15 * minute_ms;
    for (const RunEvent& event : events) {
        if (event.task == task.task && (event.type == "failed" || event.type == "skipped")) {
            stopped_at = event.at;
            time = std::max(event.at + pause, event.data.value("resetsAt", std::int64_t{0}));
            pause = std::min(2 * pause, 120 * minute_ms);
        }
    }
    if (failure_of(task) == FailureKind::SharedCap) {
        time = renewal_of_cap(task, night);
    }
    return stopped_at < time && time < night.wrap_up_at() ? std::optional(time) : std::nullopt;
}

}  // namespace

void schedule_retries(const Host& host, Night& night) {
    const RunReport& run = night.run;
    if (run.status != RunStatus::Running || (run.budget_usd && run.cost_usd >= *run.budget_usd) ||
        std::ranges::none_of(night.goals, has_setback)) {
        return;
    }
    const std::vector<RunEvent> events = events_of(host, night, 0);
    for (Pursuit& goal : night.goals) {
        if (has_setback(goal)) {
            goal.retry_at = retry_time(*goal.next_task(), night, events);
        }
    }
}

}  // namespace squads::tonight
