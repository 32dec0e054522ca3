// The stages of an attempt: its folder is entered, its agent works, and the work is judged.
#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "runner/prompt.hpp"
#include "runner/runner.hpp"

namespace squads::runner {
namespace {

// With no deadline, a run waits long enough for a plan's five-hour window.
std::optional<std::int64_t> wait_for_reset(const std::optional<Failure>& failure,
                                           const RunSettings& settings) {
    constexpr std::int64_t longest_wait_ms = 6 * 3'600'000LL;
    constexpr std::int64_t margin_ms = 1000;
    const std::int64_t now = now_ms();
    if (!failure || !failure->resets_at ||
        *failure->resets_at > settings.deadline.value_or(now + longest_wait_ms)) {
        return std::nullopt;
    }
    return std::max<std::int64_t>(*failure->resets_at - now, 0) + margin_ms;
}

}  // namespace

void Runner::perform(const effect::Start& start) {
    const TaskId task = start.task;
    if (start.teammate) {
        bind(run_.plan, run_.assignments, task, *start.teammate);
    }
    const Assignment& assignment = run_.assignments.tasks[task];
    if (assignment.choices.empty()) {
        step(event::Finished{task, 0, Failure{FailureKind::Missing, assignment.obstacle}});
        return;
    }
    if (recorder_.is_commit_due()) {
        recorder_.commit();
    }
    if (has_spares_) {
        restore_run_folder(session_.places(), run_.snapshot.run, run_.plan);
    }
    shifts_[task] = {start.teammate, start.messages};
    if (!workspaces_.oversees(task)) {
        begin_attempt(start, {run_.plan.workspace});
        return;
    }
    // Work that was finished and paid for before a stop is judged, and not done again.
    const journal::AttemptRecord* last = recorder_.last_attempt(task);
    const bool answered = last != nullptr && last->unjudged;
    workspaces_.enter(start, answered, [this, start, answered](const Entered& entered) {
        after_entering(start, answered, entered);
        settle();
    });
}

void Runner::after_entering(const effect::Start& start, bool answered, const Entered& entered) {
    const TaskId task = start.task;
    const std::optional<FailureKind> stop = shifts_.at(task).stop;
    if (entered.failure) {
        conclude({task, 0, entered.failure}, {});
    } else if (stop && !(answered && is_cap(*stop))) {
        judge({task, 0, Failure{*stop}});
    } else if (answered) {
        judge({task});
    } else {
        begin_attempt(start, entered);
    }
}

void Runner::begin_attempt(const effect::Start& start, const Entered& place) {
    const TaskId task = start.task;
    const Assignment& assignment = run_.assignments.tasks[task];
    if (recorder_.last_attempt(task) != nullptr) {
        recorder_.commit();
    }
    const journal::AttemptRecord* last = recorder_.last_attempt(task);
    Circumstances circumstances = circumstances_of(
        journal_, run_, start, last,
        start.teammate ? recorder_.last_attempt_by(name_of(*start.teammate)) : last, place);
    if (losses_.contains(task)) {
        circumstances.earlier_work.clear();  // It went with the machine.
    }
    circumstances.notes =
        notes_for(start.teammate.value_or(task), !circumstances.conversation.empty());
    for (const engine::MessageId message : shifts_.at(task).riding) {
        circumstances.messages.push_back(hand_over(task, message));
    }
    const Briefing briefing = brief(session_.places(), run_, start, circumstances);
    record_start(start, assignment.choices[start.choice], briefing);
    const auto attempt = std::make_shared<Attempt>(
        loop_, session_, run_, start,
        [this, task] {
            if (attempts_.contains(task)) {
                touch(task);
                settle();
            }
        },
        [this, task](std::string_view line) { return serve_desk(task, line); });
    attempts_[task] = attempt;
    briefing.missing ? attempt->refuse(*briefing.missing)
                     : attempt->start(briefing.spec, briefing.prompt);
    if (assignment.timeout_ms > 0 && !attempt->has_ended()) {
        time_out_after(task, assignment.timeout_ms);
    }
    if (run_.plan.team && run_.plan.tasks[task].command.empty()) {
        take_pulse(task);
    }
    touch(task);
}

void Runner::time_out_after(TaskId task, std::int64_t milliseconds) {
    timers_[task] = loop_.after(milliseconds, [this, task] {
        const std::int64_t left =
            run_.assignments.tasks[task].timeout_ms - attempts_.at(task)->running_ms();
        left > 0 ? time_out_after(task, left) : happen(event::TimedOut{task});
    });
}

// A lost machine takes the conversation with it, so the task starts afresh, and uses up no retry.
std::optional<Failure> Runner::outcome_of(TaskId task, const Attempt& attempt) {
    std::optional<Failure> failure = attempt.failure();
    if (!attempt.was_lost() || ++losses_[task] > most_losses) {
        losses_.erase(task);
        return failure;
    }
    failure->kind = FailureKind::ConversationLost;
    recorder_.add_event(name_of(task), Notice::type, Notice{failure->message + "; trying again"});
    return failure;
}

void Runner::record_start(const effect::Start& start, const Choice& choice,
                          const Briefing& briefing) {
    journal::TaskRecord& task = recorder_.change_task(start.task);
    const PlanTask& planned = run_.plan.tasks[start.task];
    Json started{
        {"attempt", start.attempt}, {"backend", choice.backend->name}, {"model", choice.model}};
    if (!briefing.handoffs.is_null()) {
        started["handoffs"] = briefing.handoffs;
    }
    if (!briefing.spec.conversation.empty()) {
        started["continues"] = true;
    }
    if (const Executor* executor = run_.assignments.tasks[start.task].executor) {
        started["executor"] = executor->label();
    }
    if (start.after) {
        started["after"] = *start.after;
    }
    task.backend = choice.backend->name;
    task.model = choice.model;
    task.agent = start.teammate ? name_of(*start.teammate) : task.agent;
    const bool is_placed =
        planned.placement || can_edit(planned, run_.assignments.tasks[start.task]);
    recorder_.add_attempt({.task = start.task,
                           .number = start.attempt,
                           .backend = task.backend,
                           .model = task.model,
                           .started_at = now_ms(),
                           .conversation = briefing.spec.conversation,
                           .directory = is_placed ? briefing.spec.workspace : "",
                           .teammate = start.teammate ? task.agent : ""});
    recorder_.add_event(task.name, "started", std::move(started));
}

// The attempt has news, and may be holding something back until that is on record.
void Runner::touch(TaskId task) {
    held_.insert(task);
    absorb(task);
}

void Runner::absorb(TaskId task) {
    const std::shared_ptr<Attempt> attempt = attempts_.at(task);
    Attempt::News news = attempt->take_news();
    constexpr std::int64_t pause_after_limit_ms = 2000;
    if (news.throttled_ms > 0 || (attempt->has_ended() && attempt->failure() &&
                                  attempt->failure()->kind == FailureKind::RateLimit)) {
        throttle(attempt->backend(),
                 news.throttled_ms > 0 ? news.throttled_ms : pause_after_limit_ms);
    }
    const Micros cost = attempt->meter().total().cost;
    const bool has_spent = attempt->meter().total() != recorder_.last_attempt(task)->spend;
    if (has_spent || attempt->has_ended() || !news.notes.empty() || !news.delivered.empty() ||
        news.conversation) {
        record_news(task, *attempt, news);
    }
    if (has_spent && (!attempt->has_ended() || workspaces_.oversees(task))) {
        step(event::Spent{task, cost});
    }
    for (const std::string& text : news.speech) {
        route_speech(task, text);
    }
    if (!attempt->has_ended()) {
        std::ranges::for_each(news.calls, [&](const ToolCall& call) { watch_call(task, call); });
        std::ranges::for_each(news.asks, [&](const Ask& asked) { ask(task, asked); });
        return;
    }
    retire(task, attempt);
    judge({task, cost, outcome_of(task, *attempt),
           wait_for_reset(attempt->failure(), run_.snapshot.run.settings)});
}

void Runner::record_news(TaskId task, const Attempt& attempt, Attempt::News& news) {
    journal::AttemptRecord& record = recorder_.change_attempt(task);
    record.duration_ms = attempt.elapsed_ms();
    record.conversation = news.conversation.value_or(record.conversation);
    recorder_.set_spend(task, attempt.meter());
    if (attempt.failure() && attempt.failure()->kind == FailureKind::Quota) {
        recorder_.note_limit(record.backend, *attempt.failure());
    }
    if (attempt.failure() && attempt.failure()->kind == FailureKind::ContextTooLong) {
        record.conversation.clear();
    }
    for (Denial& denial : news.denials) {
        constexpr size_t most_denials = 20;
        if (record.denials.size() < most_denials &&
            std::ranges::find(record.denials, denial) == record.denials.end()) {
            record.denials.push_back(std::move(denial));
        }
    }
    for (Attempt::Note& note : news.notes) {
        recorder_.add_event(name_of(task), note.type, std::move(note.data));
    }
    // Messages sent with the prompt count as delivered once the model has answered it.
    if (news.conversation || (attempt.has_ended() && !attempt.failure())) {
        const auto riding = std::exchange(shifts_.at(task).riding, {});
        news.delivered.insert(news.delivered.begin(), riding.begin(), riding.end());
    }
    for (const engine::MessageId message : news.delivered) {
        step(event::Received{message, task});
    }
}

void Runner::retire(TaskId task, const std::shared_ptr<Attempt>& attempt) {
    attempts_.erase(task);
    timers_.erase(task);
    Shift& shift = shifts_.at(task);
    shift.pulse = shift.patience = nullptr;
    if (!std::exchange(shift.asks, {}).empty()) {
        recorder_.change_task(task).question.clear();
    }
    if (attempt->has_process()) {
        // We are inside one of its callbacks, so it has to last until the loop's next turn.
        has_spares_ = true;
        retired_.push_back(attempt);
        burial_ = loop_.after(0, [this] { retired_.clear(); });
    }
}

void Runner::judge(event::Finished finished) {
    const TaskId task = finished.task;
    const PlanTask& planned = run_.plan.tasks[task];
    if (!finished.failure && planned.plans_first && planned.part == Part::Board) {
        constexpr size_t most_plan_bytes = 32 << 10;
        finished.failure = {
            FailureKind::Approval,
            fmt::format("{} proposes this plan:\n\n{}", planned.owner,
                        clip(trim(read_plain_file(run_.snapshot.run.artifact(planned.name))),
                             most_plan_bytes))};
    } else if (finished.failure && finished.failure->kind == FailureKind::Stalled) {
        finished.failure->message = shifts_.at(task).stall;
    }
    if (!workspaces_.oversees(task)) {
        conclude(finished, {});
        return;
    }
    if (!finished.failure) {
        recorder_.change_attempt(task).unjudged = true;
        recorder_.need_durability();
    }
    workspaces_.finish(
        task, finished.failure.has_value(), [=, this](Judgement judgement, bool settled) {
            const bool asks = judgement.failure && judgement.failure->kind == FailureKind::Approval;
            if (!finished.failure) {
                recorder_.change_attempt(task).unjudged = !settled || asks;
            } else if (!settled) {
                warn(task, judgement.failure->message);
            }
            conclude(finished, std::move(judgement));
            settle();
        });
}

void Runner::conclude(event::Finished finished, Judgement judgement) {
    const TaskId task = finished.task;
    if (shifts_.at(task).owes_reply && !finished.failure && !judgement.failure) {
        const std::string artifact = run_.snapshot.run.artifact(name_of(task));
        post_as(task, MessageKind::Mail, lead_name,
                is_file(artifact) ? std::string(trim(read_plain_file(artifact))) : "");
    }
    shifts_.erase(task);
    if (!finished.failure || finished.failure->kind != FailureKind::Steered) {
        repeated_calls_.erase(task);
    }
    try {
        obey(judgement.orders, true);
    } catch (const Error& trouble) {
        judgement.failure = {FailureKind::Workspace, trouble.what(), trouble.problem().hint};
        recorder_.change_attempt(task).unjudged = !finished.failure;
    }
    const PlanTask& planned = run_.plan.tasks[task];
    const Assignment& assignment = run_.assignments.tasks[task];
    if (!finished.failure && judgement.failure && is_rejection(judgement.failure->kind)) {
        recorder_.add_event(planned.name, "rejected", {{"error", judgement.failure->message}});
    }
    finished.failure = finished.failure ? finished.failure : judgement.failure;
    if (!finished.failure && !judgement.receipt && can_edit(planned, assignment)) {
        judgement.receipt.emplace();
    }
    // Nobody takes a command or a reply that has changed nothing for unchecked work.
    if (judgement.receipt && ((planned.command.empty() && planned.part != Part::Teammate) ||
                              judgement.receipt->changed_files > 0 ||
                              (judgement.receipt->check && planned.part != Part::Teammate))) {
        finished.did_nothing = judgement.receipt->changed_files == 0;
        recorder_.add_receipt(task, std::move(*judgement.receipt));
    }
    for (const std::string& name : judgement.send_back) {
        if (const auto named = positions_.find(name); named != positions_.end()) {
            finished.send_back.push_back(named->second);
        }
    }
    if (!finished.failure && planned.on_finish && assignment.choices[0].backend->info.assistant) {
        call_back(planned.name, *planned.on_finish,
                  {{"artifact", run_.snapshot.run.artifact(planned.name)}});
    }
    step(finished);
}

void Runner::perform(const effect::Hook& hook) {
    const journal::AttemptRecord* last = recorder_.last_attempt_by(name_of(hook.teammate));
    const fs::path directory = last != nullptr && is_folder(last->directory)
                                   ? fs::path(last->directory)
                                   : run_.plan.workspace;
    workspaces_.call_hook(hook, directory, [this, hook](const Judgement& judgement, bool settled) {
        try {
            if (!settled) {
                throw failed("hook", judgement.failure->message);
            }
            obey(judgement.orders, true);
        } catch (const Error& trouble) {
            recorder_.add_event(name_of(hook.teammate), Notice::type, Notice{trouble.what()});
        }
        happen(event::Returned{hook.teammate});
    });
}

}  // namespace squads::runner
