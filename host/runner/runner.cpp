#include "runner/runner.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <deque>
#include <squads/support/format.hpp>

#include "runner/attempt.hpp"
#include "runner/briefing.hpp"

#include "runner/doorbell.hpp"
#include "runner/shared_caps.hpp"
#include "runner/workspaces.hpp"

namespace squads::runner {
namespace {

namespace effect = engine::effect;
namespace event = engine::event;
using engine::TaskId;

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

std::vector<int> ending_signals() {
    struct sigaction hang_up{};
    ::sigaction(SIGHUP, nullptr, &hang_up);
    const bool under_nohup = hang_up.sa_handler == SIG_IGN;
    return under_nohup ? std::vector{SIGINT, SIGTERM} : std::vector{SIGINT, SIGTERM, SIGHUP};
}

// Raised no further than needed, since every agent inherits the limit.
void allow_descriptors_for(const engine::RunRules& rules) {
    const size_t at_once =
        rules.parallel == 0 ? rules.tasks.size() : std::min(rules.parallel, rules.tasks.size());
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::clamp<rlim_t>(12 * at_once + 100, limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

class Runner {
public:
    Runner(Loop& loop, const loader::Session& session, journal::Journal& journal, ClaimedRun& run,
           const Observer& observer)
        : loop_(loop),
          session_(session),
          journal_(journal),
          run_(run),
          engine_(run.assignments.rules, saved_states(run.snapshot)),
          doorbell_(loop, run.claim.listener,
                    [this] {
                        read_inbox();
                        settle();
                    }),
          recorder_(journal, run.snapshot,
                    [this, observer](auto events) {
                        doorbell_.notify_followers();
                        observer(events);
                    }),
          signals_(loop.on_signals(ending_signals(), [this](int signal) {
              happen(event::Halt{signal == SIGHUP ? RunStatus::Interrupted : RunStatus::Cancelled});
          })) {}

    void run() {
        try {
            recorder_.add_event("", run_.snapshot.last_sequence == 0 ? "began" : "resumed",
                                {{"id", run_.snapshot.run.id},
                                 {"target", run_.plan.target},
                                 {"source", run_.plan.source}});
            if (const std::optional<std::int64_t> deadline = run_.snapshot.run.settings.deadline) {
                deadline_ = loop_.after(*deadline - now_ms(), [this] {
                    recorder_.add_event("", Notice::type, Notice{"the deadline has come"});
                    happen(event::Halt{RunStatus::Cancelled});
                });
            }
            loop_.soon([this] {
                read_inbox();
                step(read_balances(journal_, run_.snapshot.run));
                happen(event::Begin{});
            });
            loop_.run();
        } catch (...) {
            abandon();
            throw;
        }
    }

    std::optional<std::string> error;  // Of `on_success`.

private:
    void step(const engine::Event& event) {
        std::ranges::move(engine_.step(event), std::back_inserter(effects_));
    }

    void happen(const engine::Event& event) {
        step(event);
        settle();
    }

    // Works until only the outside world can move the run on.
    void settle() {
        while (true) {
            for (; !effects_.empty(); effects_.pop_front()) {
                std::visit([this](auto& effect) { perform(effect); }, effects_.front());
            }
            recorder_.commit();
            if (held_.empty()) {
                return;
            }
            // Other runs may have emptied a pool, and then no gate may open.
            step(read_balances(journal_, run_.snapshot.run));
            if (!effects_.empty()) {
                continue;
            }
            for (const TaskId task : std::exchange(held_, {})) {
                if (const auto found = attempts_.find(task); found != attempts_.end()) {
                    found->second->release(throttles_.contains(&found->second->backend()));
                    absorb(task);
                }
            }
        }
    }

    void perform(effect::Changed& changed) {
        const engine::TaskState& state = changed.state;
        journal::TaskRecord& record = recorder_.change_task(changed.task);
        record.status = state.status;
        record.failure = state.failure;
        record.evidence = state.evidence;
        record.reworks = state.reworks;
        if (state.status == TaskStatus::Pending || state.status == TaskStatus::Blocked ||
            state.status == TaskStatus::Running) {
            return;
        }
        Json data = Json::object();
        if (const journal::AttemptRecord* attempt = recorder_.last_attempt(changed.task)) {
            data = {{"costUsd", to_usd(state.spent)}, {"durationMs", attempt->duration_ms}};
        }
        if (state.failure) {
            data["error"] = state.failure->message;
        }
        recorder_.add_event(record.name, name_of(state.status), std::move(data));
        if (state.status == TaskStatus::Completed &&
            run_.assignments.rules.tasks[changed.task].paid) {
            recorder_.need_durability();
        }
    }

    void perform(const effect::Start& start) {
        const TaskId task = start.task;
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
        riding_with_prompt_[task] = start.messages;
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

    void after_entering(effect::Start start, bool answered, const Entered& entered) {
        const TaskId task = start.task;
        const auto stopped = stops_.find(task);
        if (entered.failure) {
            conclude({task, 0, entered.failure}, {});
        } else if (stopped != stops_.end() && !(answered && is_cap(stopped->second))) {
            judge({task, 0, Failure{stopped->second}});
        } else if (answered) {
            judge({task});
        } else {
            start.messages = riding_with_prompt_[task];
            begin_attempt(start, entered);
        }
    }

    void begin_attempt(const effect::Start& start, const Entered& place) {
        const TaskId task = start.task;
        const Assignment& assignment = run_.assignments.tasks[task];
        const journal::AttemptRecord* last = recorder_.last_attempt(task);
        if (last != nullptr) {
            recorder_.commit();
        }
        Circumstances circumstances = circumstances_of(journal_, run_, start, last, place);
        for (const engine::MessageId message : start.messages) {
            circumstances.messages.push_back(inbox_.at(message).text);
        }
        const Briefing briefing = brief(session_.places(), run_, start, circumstances);
        record_start(start, assignment.choices[start.choice], briefing);
        const auto attempt = std::make_shared<Attempt>(loop_, session_, run_, start, [this, task] {
            if (attempts_.contains(task)) {
                touch(task);
                settle();
            }
        });
        attempts_[task] = attempt;
        briefing.missing ? attempt->refuse(*briefing.missing)
                         : attempt->start(briefing.spec, briefing.prompt);
        if (assignment.timeout_ms > 0 && !attempt->has_ended()) {
            timers_[task] =
                loop_.after(assignment.timeout_ms, [this, task] { happen(event::TimedOut{task}); });
        }
        touch(task);
    }

    void record_start(const effect::Start& start, const Choice& choice, const Briefing& briefing) {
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
        if (start.after) {
            started["after"] = *start.after;
        }
        task.backend = choice.backend->name;
        task.model = choice.model;
        recorder_.add_attempt(
            {.task = start.task,
             .number = start.attempt,
             .backend = task.backend,
             .model = task.model,
             .started_at = now_ms(),
             .conversation = briefing.spec.conversation,
             .directory = planned.placement || can_edit(planned, run_.assignments.tasks[start.task])
                              ? briefing.spec.workspace
                              : ""});
        recorder_.add_event(task.name, "started", std::move(started));
    }

    void perform(const effect::Rest& rest) {
        rests_[rest.lane] = loop_.after(rest.milliseconds,
                                        [this, lane = rest.lane] { happen(event::Rested{lane}); });
    }

    // Its tasks would only run into the same limit, and make it last longer.
    void throttle(const Backend& backend, std::int64_t milliseconds) {
        constexpr std::int64_t longest_ms = 60'000;
        if (throttles_.contains(&backend)) {
            return;
        }
        throttles_[&backend] = loop_.after(std::min(milliseconds, longest_ms), [this, &backend] {
            throttles_.erase(&backend);
            for (const auto& [task, attempt] : attempts_) {
                held_.insert(task);
            }
            settle();
        });
    }

    void perform(const effect::Stop& stop) {
        if (const auto found = attempts_.find(stop.task); found != attempts_.end()) {
            found->second->stop(stop.reason);
            touch(stop.task);
        } else if (riding_with_prompt_.contains(stop.task)) {
            stops_[stop.task] = stop.reason;
            // A check costs nothing, so no cap ends it.
            if (!is_cap(stop.reason)) {
                workspaces_.stop(stop.task);
            }
        }
    }

    void perform(const effect::Sleep& sleep) {
        timers_[sleep.task] = loop_.after(sleep.milliseconds,
                                          [this, task = sleep.task] { happen(event::Woke{task}); });
    }

    void perform(const effect::Deliver& deliver) {
        if (const auto found = attempts_.find(deliver.task); found != attempts_.end()) {
            found->second->steer({deliver.message, inbox_.at(deliver.message).text});
            touch(deliver.task);
        } else if (riding_with_prompt_.contains(deliver.task)) {
            riding_with_prompt_[deliver.task].push_back(deliver.message);
        }
    }

    void perform(const effect::Won& won) {
        const journal::RunRecord& record = run_.snapshot.run;
        const journal::TaskRecord& winner = run_.snapshot.tasks[won.winner];
        journal::TaskRecord& race = recorder_.change_task(won.race);
        race.backend = winner.backend;
        race.model = winner.model;
        race.receipt = winner.receipt;
        replace_file(record.artifact(race.name), read_file(record.artifact(winner.name)));
        Artifact(record.artifact(race.name), "")
            .keep_spare(spare_folder(session_.places(), record) / "artifacts");
        recorder_.add_event(race.name, Notice::type, Notice{winner.backend + " has won"});
    }

    void perform(const effect::Settled& settled) {
        const journal::MessageRecord& message = inbox_.at(settled.message);
        recorder_.settle_message(settled);
        recorder_.add_event(message.task, "message",
                            {{"status", settled.status}, {"text", message.text}});
    }

    void perform(const effect::End& end) {
        restore_run_folder(session_.places(), run_.snapshot.run, run_.plan);
        const journal::RunRecord& record = run_.snapshot.run;
        if (end.status == RunStatus::Completed && record.settings.on_success) {
            recorder_.commit();
            error = call_back("", *record.settings.on_success, {{"run", record.id}});
        }
        recorder_.close(end.status);
        loop_.stop();
    }

    // The attempt has news, and may be holding something back until that is on record.
    void touch(TaskId task) {
        held_.insert(task);
        absorb(task);
    }

    void absorb(TaskId task) {
        const std::shared_ptr<Attempt> attempt = attempts_.at(task);
        Attempt::News news = attempt->take_news();
        constexpr std::int64_t pause_after_limit_ms = 2000;
        if (news.throttled_ms > 0 || (attempt->has_ended() && attempt->failure() &&
                                      attempt->failure()->kind == FailureKind::RateLimit)) {
            throttle(attempt->backend(),
                     news.throttled_ms > 0 ? news.throttled_ms : pause_after_limit_ms);
        }
        const journal::Spend spend = attempt->spend();
        const bool has_spent = spend != recorder_.last_attempt(task)->spend;
        if (!has_spent && !attempt->has_ended() && news.notes.empty() && news.delivered.empty() &&
            !news.conversation) {
            return;
        }
        journal::AttemptRecord& record = recorder_.change_attempt(task);
        recorder_.set_spend(task, spend);
        record.duration_ms = attempt->elapsed_ms();
        record.conversation = news.conversation.value_or(record.conversation);
        for (Denial& denial : news.denials) {
            constexpr size_t most_denials = 20;
            if (record.denials.size() < most_denials &&
                std::ranges::find(record.denials, denial) == record.denials.end()) {
                record.denials.push_back(std::move(denial));
            }
        }
        for (Attempt::Note& note : news.notes) {
            recorder_.add_event(run_.plan.tasks[task].name, note.type, std::move(note.data));
        }
        // Messages sent with the prompt count as delivered once the model has answered it.
        if (news.conversation || (attempt->has_ended() && !attempt->failure())) {
            std::ranges::copy(std::exchange(riding_with_prompt_[task], {}),
                              std::back_inserter(news.delivered));
        }
        for (const engine::MessageId message : news.delivered) {
            step(event::Received{message, task});
        }
        if (attempt->has_ended()) {
            retire(task, attempt);
            if (has_spent && workspaces_.oversees(task)) {
                step(event::Spent{task, spend.cost});
            }
            judge({task, spend.cost, attempt->failure(),
                   wait_for_reset(attempt->failure(), run_.snapshot.run.settings)});
        } else if (has_spent) {
            step(event::Spent{task, spend.cost});
        }
    }

    void judge(const event::Finished& finished) {
        const TaskId task = finished.task;
        if (!workspaces_.oversees(task)) {
            conclude(finished, {});
            return;
        }
        if (!finished.failure) {
            recorder_.change_attempt(task).unjudged = true;
            recorder_.need_durability();
        }
        workspaces_.finish(task, finished.failure.has_value(),
                           [=, this](Judgement judgement, bool settled) {
                               if (!finished.failure) {
                                   recorder_.change_attempt(task).unjudged = !settled;
                               } else if (!settled) {
                                   session_.warn(judgement.failure->message);
                               }
                               conclude(finished, std::move(judgement));
                               settle();
                           });
    }

    void conclude(event::Finished finished, Judgement judgement) {
        const TaskId task = finished.task;
        const PlanTask& planned = run_.plan.tasks[task];
        stops_.erase(task);
        riding_with_prompt_.erase(task);
        if (!finished.failure && judgement.failure && is_rejection(judgement.failure->kind)) {
            recorder_.add_event(planned.name, "rejected", {{"error", judgement.failure->message}});
        }
        finished.failure = finished.failure ? finished.failure : judgement.failure;
        if (!finished.failure && !judgement.receipt &&
            can_edit(planned, run_.assignments.tasks[task])) {
            judgement.receipt.emplace();
        }
        // Nobody takes a command that has changed nothing for unchecked work.
        if (judgement.receipt && (planned.command.empty() || judgement.receipt->check ||
                                  judgement.receipt->changed_files > 0)) {
            finished.did_nothing = judgement.receipt->changed_files == 0;
            recorder_.add_receipt(task, std::move(*judgement.receipt));
        }
        for (const std::string& name : judgement.send_back) {
            const auto named = std::ranges::find(run_.plan.tasks, name, &PlanTask::name);
            if (named != run_.plan.tasks.end()) {
                finished.send_back.push_back(static_cast<TaskId>(named - run_.plan.tasks.begin()));
            }
        }
        if (!finished.failure && planned.on_finish &&
            run_.assignments.tasks[task].choices[0].backend->info.assistant) {
            call_back(planned.name, *planned.on_finish,
                      {{"artifact", run_.snapshot.run.artifact(planned.name)}});
        }
        step(finished);
    }

    // The work is done and kept, so a failure here does not become its own. Returns the failure.
    std::optional<std::string> call_back(const std::string& task, Call call, const Json& more) {
        call.request.update(more);
        try {
            for (const Block& block : session_.call(call.operation, call.request).view) {
                recorder_.add_event(task, Notice::type, Notice{block.text});
            }
            return std::nullopt;
        } catch (const Error& error) {
            recorder_.add_event(task, Notice::type, Notice{error.what()});
            session_.warn(error.what());
            return error.what();
        }
    }

    void retire(TaskId task, const std::shared_ptr<Attempt>& attempt) {
        attempts_.erase(task);
        timers_.erase(task);
        if (attempt->has_process()) {
            // We are inside one of its callbacks, so it has to last until the loop's next turn.
            has_spares_ = true;
            retired_.push_back(attempt);
            burial_ = loop_.after(0, [this] { retired_.clear(); });
        }
    }

    void read_inbox() {
        const engine::MessageId last = inbox_.empty() ? 0 : inbox_.rbegin()->first;
        for (const journal::MessageRecord& message :
             journal_.messages(run_.snapshot.run.number, engine::MessageStatus::Queued, last)) {
            inbox_[message.id] = message;
            const auto& tasks = run_.plan.tasks;
            const auto addressee = std::ranges::find(tasks, message.task, &PlanTask::name);
            if (message.kind == journal::MessageKind::Cancel) {
                recorder_.settle_message({message.id, engine::MessageStatus::Delivered});
                step(event::Halt{RunStatus::Cancelled});
            } else if (addressee != tasks.end()) {
                step(event::Posted{message.id, static_cast<TaskId>(addressee - tasks.begin())});
            }
        }
    }

    // Ends every process, and keeps the spend if the journal will still take it.
    void abandon() noexcept {
        try {
            const auto attempts = std::exchange(attempts_, {});
            for (const auto& [task, attempt] : attempts) {
                recorder_.set_spend(task, attempt->spend());
            }
            recorder_.commit();
        } catch (const std::exception& error) {
            loader::log_debug(error.what());
        }
    }

    Loop& loop_;
    const loader::Session& session_;
    journal::Journal& journal_;
    ClaimedRun& run_;
    engine::Engine engine_;
    Doorbell doorbell_;
    Recorder recorder_;
    Loop::Watch signals_;
    Workspaces workspaces_{loop_, session_, run_, [this](TaskId task, const Notice& notice) {
                               recorder_.add_event(run_.plan.tasks[task].name, Notice::type,
                                                   notice);
                               settle();
                           }};
    std::map<TaskId, FailureKind> stops_;  // Of tasks that are being entered or judged.
    std::deque<engine::Effect> effects_;
    std::map<TaskId, std::shared_ptr<Attempt>> attempts_;
    std::set<TaskId> held_;
    std::map<TaskId, Loop::Watch> timers_;  // A running task's timeout, or a waiting one's sleep.
    std::map<engine::MessageId, journal::MessageRecord> inbox_;
    // Has every task that is running, with the messages that its prompt carries.
    std::map<TaskId, std::vector<engine::MessageId>> riding_with_prompt_;
    std::vector<std::shared_ptr<Attempt>> retired_;
    Loop::Watch burial_;
    Loop::Watch deadline_;
    std::map<engine::Lane, Loop::Watch> rests_;
    std::map<const Backend*, Loop::Watch> throttles_;
    bool has_spares_ = false;  // A process has run, and may have cleaned the project.
};

}  // namespace

std::vector<engine::TaskState> saved_states(const journal::Snapshot& snapshot) {
    std::vector<engine::TaskState> states;
    states.reserve(snapshot.tasks.size());
    for (const journal::TaskRecord& task : snapshot.tasks) {
        states.push_back({.status = task.status,
                          .failure = task.failure,
                          .evidence = task.evidence,
                          .reworks = task.reworks});
    }
    for (const journal::AttemptRecord& attempt : snapshot.attempts) {
        states[attempt.task].attempts = attempt.number;
        states[attempt.task].spent += attempt.spend.cost;
    }
    return states;
}

std::optional<std::string> drive(Loop& loop, const loader::Session& session,
                                 journal::Journal& journal, ClaimedRun& run,
                                 const Observer& observer) {
    const journal::RunRecord& record = run.snapshot.run;
    allow_descriptors_for(run.assignments.rules);
    std::optional<Problem> trouble;
    std::optional<std::string> afterwards;
    try {
        Runner runner(loop, session, journal, run, observer);
        runner.run();
        afterwards = runner.error;
    } catch (...) {
        trouble = current_error().problem();
    }
    std::error_code ignored;

    if (record.status == RunStatus::Completed) {
        fs::remove_all(spare_folder(session.places(), record), ignored);
    }
    journal.claims().release(record.number, std::move(run.claim));
    if (trouble) {
        throw failed(
            trouble->code, "the run was interrupted: " + trouble->message,
            fmt::format("{} Then go on with `squads resume {}`.",
                        trouble->hint.empty() ? "Put that right." : trouble->hint, record.id));
    }
    return afterwards;
}

}  // namespace squads::runner
