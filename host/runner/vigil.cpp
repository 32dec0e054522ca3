// What is watched while an agent works: its requests for tools, its silence, and its calls.
#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "runner/prompt.hpp"
#include "runner/runner.hpp"

namespace squads::runner {

void Runner::ask(TaskId task, Ask asked) {
    std::deque<Ask>& asks = shifts_.at(task).asks;
    asks.push_back(std::move(asked));
    if (asks.size() == 1) {
        put_question(task);
    }
}

void Runner::put_question(TaskId task) {
    constexpr std::int64_t patience_ms = 120'000;
    Shift& shift = shifts_.at(task);
    const bool is_attended = run_.attended || doorbell_.is_attended();
    for (; !is_attended && !shift.asks.empty(); shift.asks.pop_front()) {
        attempts_.at(task)->answer({shift.asks.front().id});
        held_.insert(task);
    }
    if (shift.asks.empty()) {
        return;
    }
    journal::TaskRecord& record = recorder_.change_task(task);
    record.question = fmt::format("{} asks to use {}: {}", record.agent, shift.asks.front().tool,
                                  shift.asks.front().detail);
    recorder_.add_event(record.name, "asked", Notice{record.question});
    if (minding_) {
        mind_after(0);
    }
    shift.patience = loop_.after(patience_ms, [this, task] {
        answer_ask(task, false, "", "denied, as nobody answered in time");
        settle();
    });
}

void Runner::answer_ask(TaskId task, bool allowed, const std::string& reason,
                        std::string_view how) {
    Shift& shift = shifts_.at(task);
    recorder_.change_task(task).question.clear();
    recorder_.add_event(name_of(task), "answered", Notice{std::string(how)});
    attempts_.at(task)->answer({shift.asks.front().id, allowed, reason});
    held_.insert(task);
    shift.asks.pop_front();
    shift.patience.reset();
    put_question(task);
}

void Runner::deny_unattended() {
    for (auto& [task, shift] : shifts_) {
        if (!shift.asks.empty() && !run_.attended && !doorbell_.is_attended()) {
            answer_ask(task, false, "", "denied, as nobody is attached");
        }
    }
}

// An agent is busy if it writes, if its processes compute, or if it is we who keep it waiting.
void Runner::take_pulse(TaskId task) {
    const Health& health = run_.plan.team->health;
    const std::int64_t shortest = std::min(health.idle_ms > 0 ? health.idle_ms : health.stuck_ms,
                                           health.stuck_ms > 0 ? health.stuck_ms : health.idle_ms);
    const std::int64_t period = shortest / 6 + 1;
    if (shortest == 0) {
        return;
    }
    shifts_.at(task).pulse = loop_.after(period, [this, task, period, &health] {
        Shift& shift = shifts_.at(task);
        const Attempt& attempt = *attempts_.at(task);
        const std::int64_t now = steady_ms();
        // An idle Node program's own timers use less than this.
        const long cpu_ms = attempt.cpu_ms();
        const bool computes = std::abs(cpu_ms - std::exchange(shift.cpu_ms, cpu_ms)) > period / 50;
        const bool is_kept_waiting =
            !shift.asks.empty() || attempt.is_queued() || throttles_.contains(&attempt.backend());
        shift.busy_at =
            std::max(computes || is_kept_waiting ? now : shift.busy_at, attempt.last_output_at());
        const std::int64_t silence = now - shift.busy_at;
        const bool is_idle = health.idle_ms > 0 && silence >= health.idle_ms;
        if (!std::exchange(shift.is_idle, is_idle) && is_idle) {
            recorder_.add_event(name_of(task), "health",
                                Notice{"it has done nothing for " + format_duration(silence)});
            warn(task, "its agent seems to be idle");
        }
        if (health.stuck_ms > 0 && silence >= health.stuck_ms) {
            stall(task, "it was stopped after doing nothing for " + format_duration(silence));
        } else {
            take_pulse(task);
        }
        settle();
    });
}

void Runner::stall(TaskId task, std::string cause) {
    recorder_.add_event(name_of(task), "health", Notice{cause});
    step(event::TimedOut{task, FailureKind::Stalled});
    post({.from = runner_name, .to = name_of(task), .text = stall_prompt(cause)});
    shifts_.at(task).stall = std::move(cause);
}

void Runner::watch_call(TaskId task, const ToolCall& call) {
    if (!run_.plan.team) {
        return;
    }
    auto& [last_call, repeats] = repeated_calls_[task];
    const std::string key = call.edits && call.fingerprint.empty()
                                ? ""
                                : fmt::format("{} {} {}", call.tool, call.detail, call.fingerprint);
    repeats = std::exchange(last_call, key) == key && !key.empty() ? repeats + 1 : 1;
    const int limit = run_.plan.team->health.repeats;
    const std::string cause = fmt::format("it made the same call {} times in a row: {} {}", repeats,
                                          call.tool, call.detail);
    if (limit > 1 && repeats == 2 * limit) {
        stall(task, cause);
    } else if (limit > 1 && repeats == limit) {
        recorder_.add_event(name_of(task), "health", Notice{cause});
        post({.from = runner_name, .to = name_of(task), .text = stall_prompt(cause)});
    }
    if (call.edits) {
        warn_of_other_editor(task, fs::path(call.detail).lexically_normal());
    }
}

// Work that was done before this attempt began is no news to it.
void Runner::warn_of_other_editor(TaskId task, const std::string& path) {
    const auto [entry, is_first] = last_editors_.emplace(path, task);
    const TaskId other = std::exchange(entry->second, task);
    const journal::AttemptRecord& ours = *recorder_.last_attempt(task);
    const journal::AttemptRecord& theirs = *recorder_.last_attempt(other);
    const bool overlaps =
        shifts_.contains(other) || theirs.started_at + theirs.duration_ms > ours.started_at;
    if (other != task && overlaps && (ours.teammate.empty() || ours.teammate != theirs.teammate) &&
        shifts_.at(task).warned_of.insert(path).second) {
        post({.from = runner_name,
              .to = name_of(task),
              .text = same_file_prompt(path, run_.snapshot.tasks[other].agent, name_of(other))});
    }
}

}  // namespace squads::runner
