#include "minding.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/support/format.hpp>

#include "notify.hpp"
#include "outputs.hpp"
#include "planning.hpp"

namespace squads::tonight {
namespace {

constexpr std::string_view wrap_up_text =
#include "wrap_up.md.inc"
    ;

// A goal keeps its slot from round to round. With more goals begun than there are slots, the engine
// would run every squad's first agent before any second, and a cap would leave only plans.
void go_on(const Host& host, const Night& night, size_t slots, Guidance& guidance) {
    size_t active = 0;
    Order rounds{.verb = Verb::Add};
    for (const Pursuit& goal : night.goals) {
        if (goal.wants_round()) {
            std::ranges::move(next_round(host, night, goal), std::back_inserter(rounds.tasks));
            ++active;
        } else if (goal.is_under_way()) {
            ++active;
        }
    }
    for (const Pursuit& goal : night.goals) {
        const bool is_due = goal.is_queued() || (goal.retry_at && *goal.retry_at <= now_ms());
        if (is_due && (slots == 0 || active < slots)) {
            guidance.orders.push_back({Verb::Resume, goal.next_task()->task});
            ++active;
        }
        guidance.holds |= goal.retry_at.has_value();
    }
    if (!rounds.tasks.empty()) {
        guidance.orders.push_back(std::move(rounds));
    }
    guidance.holds |= active > 0;
}

void wrap_up(const Host& host, const Night& night, Guidance& guidance) {
    std::set<std::string> told;
    for (const Message& message : host.get<std::vector<Message>>(
             "journal.messages", MessageFilter{.id = night.run.id, .party = runner_name})) {
        told.insert(message.to);
    }
    const std::string text =
        fmt::format(fmt::runtime(trim(wrap_up_text)),
                    fmt::arg("left", format_duration(night.stop_at - now_ms())));
    // Backwards, since a task that another still needs cannot be withdrawn.
    for (size_t at = night.run.results.size(); at-- > 0;) {
        const TaskReport& task = night.run.results[at];
        if (task.status == TaskStatus::Running && task.attempts > 0) {
            if (!told.contains(task.task)) {
                guidance.mail.push_back({.to = task.task, .text = text});
            }
        } else if (!has_ended(task)) {
            guidance.orders.push_back({Verb::Withdraw, task.task});
        }
    }
}

// Failures that no retry mends, and that the other goals are likely to meet too.
bool needs_a_person(const TaskReport& task) {
    using enum FailureKind;
    const std::optional<FailureKind> kind = failure_of(task);
    return task.status == TaskStatus::Failed &&
           (kind == Auth || kind == Missing || kind == Quota || kind == Model || kind == Workspace);
}

void call_for_help(const Host& host, const Night& night) {
    for (const TaskReport& task : night.run.results) {
        if (task.question) {
            notify_once(host, night, task.task + " " + *task.question, *task.question);
        } else if (needs_a_person(task)) {
            notify_once(host, night, task.backend + " " + task.error_code.value_or(""),
                        fmt::format("{} failed: {}. {}", task.task, task.error.value_or(""),
                                    task.hint.value_or("")));
        }
    }
}

// A full disk or a broken config must not keep the night from going on, or from ending.
template <class Chore>
void do_chore(const Host& host, const Chore& chore) {
    try {
        chore();
    } catch (const Error& error) {
        host.warn(error.what());
    }
}

}  // namespace

Reply mind_night(const Host& host, const MindRequest& request) {
    const std::optional<Night> night =
        request.target == night_target ? Night::load(host, request.run) : std::nullopt;
    if (!night) {
        return {.data = nullptr};
    }
    Guidance guidance{.deadline = night->stop_at};
    if (request.resuming) {
        refuse_second_night(host, request.run);
        return {.data = guidance};
    }
    do_chore(host, [&] { extend_log(host, *night); });
    do_chore(host, [&] { call_for_help(host, *night); });
    if (const std::int64_t left = night->wrap_up_at() - now_ms(); left > 0) {
        go_on(host, *night, request.parallel, guidance);
        guidance.again_in_ms = std::min(guidance.again_in_ms, left);
    } else {
        wrap_up(host, *night, guidance);
    }
    return {.data = guidance};
}

Reply close_night(const Host& host, const EndedRun& ended) {
    if (const auto night =
            ended.target == night_target ? Night::load(host, ended.run) : std::nullopt) {
        const MorningReport report = report_on(host, *night);
        do_chore(host, [&] { save_outputs(host, *night, report); });
        notify(host, report, "ended", headline_of(report));
    }
    return {};
}

}  // namespace squads::tonight
