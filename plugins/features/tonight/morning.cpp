#include "morning.hpp"

namespace squads::tonight {
namespace {

bool is_out_of_money(const TaskReport& task) {
    return failure_of(task) == FailureKind::RunCap || failure_of(task) == FailureKind::SharedCap;
}

Outcome outcome_of(const Pursuit& goal, bool running) {
    const Round& last = goal.rounds.back();
    const auto any_is = [&](TaskStatus status) {
        return std::ranges::count(last, status, &TaskReport::status) > 0;
    };
    if (goal.has_completed_round()) {
        return goal.is_said_reached()                   ? Outcome::Reached
               : !goal.has_progressed()                 ? Outcome::NoProgress
               : std::ssize(goal.rounds) >= most_rounds ? Outcome::RoundLimit
                                                        : Outcome::Unfinished;
    }
    if (goal.retry_at) {
        return Outcome::Waiting;
    }
    if (any_is(TaskStatus::Failed)) {
        return std::ranges::any_of(last, is_out_of_money) ? Outcome::Unfinished : Outcome::Failed;
    }
    if (running && goal.is_under_way()) {
        return any_is(TaskStatus::Running) ? Outcome::Working : Outcome::Waiting;
    }
    return goal.rounds.front().front().attempts == 0 ? Outcome::NotStarted : Outcome::Unfinished;
}

GoalReport sum_up(const Pursuit& goal, bool running) {
    GoalReport report{.title = goal.rounds.front().front().title,
                      .outcome = outcome_of(goal, running),
                      .said = clip(first_line(trim(goal.last_answer())), 300),
                      .retry_at = goal.retry_at};
    for (const Round& round : goal.rounds) {
        report.rounds += round.front().attempts > 0 ? 1 : 0;
        for (const TaskReport& task : round) {
            report.cost_usd += task.cost_usd;
            report.commits += task.receipt && task.receipt->commit ? 1 : 0;
        }
    }
    return report;
}

Ending ending_of(const Night& night, const MorningReport& report, bool halted_by_deadline) {
    const auto is_cut_short = [](const GoalReport& goal) {
        return goal.outcome == Outcome::NotStarted || goal.outcome == Outcome::Unfinished;
    };
    const auto any_failed_with = [&](FailureKind kind) {
        return std::ranges::count(report.results, std::optional(kind), failure_of) > 0;
    };
    if (report.status == RunStatus::Running || report.status == RunStatus::Interrupted) {
        return report.status == RunStatus::Running ? Ending::Running : Ending::Killed;
    }
    if (halted_by_deadline) {
        return Ending::StopTime;
    }
    if (report.status == RunStatus::Cancelled &&
        (report.last_event_at < night.wrap_up_at() || any_failed_with(FailureKind::Cancelled) ||
         !any_failed_with(FailureKind::Withdrawn))) {
        return Ending::Stopped;
    }
    // One squad's cap does not end a night in which the others work on.
    if (!any_failed_with(FailureKind::RunCap) && report.last_event_at >= night.wrap_up_at() &&
        std::ranges::any_of(report.goals, is_cut_short)) {
        return Ending::StopTime;
    }
    if (std::ranges::any_of(report.results, is_out_of_money)) {
        return Ending::CostCap;
    }
    const auto failures = std::ranges::count(report.goals, Outcome::Failed, &GoalReport::outcome);
    return failures == std::ssize(report.goals) ? Ending::Failed : Ending::NoWorkLeft;
}

}  // namespace

MorningReport report_on(const Host& host, const Night& night) {
    const RunReport& run = night.run;
    MorningReport report{.id = run.id,
                         .status = run.status,
                         .started_at = night.started_at,
                         .stop_at = night.stop_at,
                         .last_event_at = night.started_at,
                         .cost_cap = night.cost_cap,
                         .cost_usd = run.cost_usd,
                         .cost_estimated = run.cost_estimated,
                         .results = run.results,
                         .project = run.project,
                         .report_path = night.report_path(),
                         .log_path = night.log_path()};
    report.edits =
        host.get<RunReport>("journal.summary", {{"id", run.id}}).edits.value_or(Edits{"none"});
    for (const Pursuit& goal : night.goals) {
        report.goals.push_back(sum_up(goal, run.status == RunStatus::Running));
    }
    bool halted_by_deadline = false;
    for (const RunEvent& event : events_of(host, night, 0)) {
        report.last_event_at = event.at;
        if (event.type == "started" && event.data.contains("after")) {
            report.restarts.push_back({event.task, event.at, event.data.value("after", ""),
                                       event.data.value("backend", "")});
        } else if (event.type == "resumed" || event.data.contains("deadline")) {
            halted_by_deadline = event.type != "resumed";
        } else if (event.type == Notice::type && event.task.empty()) {
            report.notices.push_back(event.text);
        }
    }
    report.ending = ending_of(night, report, halted_by_deadline);
    return report;
}

}  // namespace squads::tonight
