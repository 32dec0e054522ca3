#include "runner/runner.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <squads/support/format.hpp>

#include "runner/shared_caps.hpp"

namespace squads::runner {
namespace {

std::vector<int> ending_signals() {
    struct sigaction hang_up{};
    ::sigaction(SIGHUP, nullptr, &hang_up);
    const bool under_nohup = hang_up.sa_handler == SIG_IGN;
    return under_nohup ? std::vector{SIGINT, SIGTERM} : std::vector{SIGINT, SIGTERM, SIGHUP};
}

// Raised no further than needed, since every agent inherits the limit.
void allow_descriptors_for(const ClaimedRun& run) {
    constexpr size_t large_team = 500;
    const engine::RunRules& rules = run.assignments.rules;
    const size_t tasks = run.plan.team ? large_team : rules.tasks.size();
    const size_t at_once = rules.parallel == 0 ? tasks : std::min(rules.parallel, tasks);
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::clamp<rlim_t>(16 * at_once + 100, limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Runner::Runner(Loop& loop, const loader::Session& session, journal::Journal& journal,
               ClaimedRun& run, const Observer& observer)
    : loop_(loop),
      session_(session),
      journal_(journal),
      run_(run),
      engine_(run.assignments.rules, saved_states(run.snapshot)),
      doorbell_(loop, run.claim.listener,
                [this] {
                    read_inbox();
                    obey_inbox();
                    deny_unattended();
                    settle();
                }),
      recorder_(journal, run.snapshot, run.plan,
                [this, observer](auto events) {
                    doorbell_.notify_followers();
                    observer(events);
                }),
      signals_(loop.on_signals(
          ending_signals(),
          [this](int signal) {
              happen(event::Halt{signal == SIGHUP ? RunStatus::Interrupted : RunStatus::Cancelled});
          })),
      workspaces_(loop, session, run, [this](TaskId task, const Notice& notice, bool warning) {
          if (warning) {
              warn(task, notice.text);
          } else {
              recorder_.add_event(name_of(task), Notice::type, notice);
          }
          settle();
      }) {
    for (const PlanTask& task : run.plan.tasks) {
        positions_.emplace(task.name, positions_.size());
    }
    if (run.plan.team) {
        notes_ = journal.messages(run.snapshot.run.number, {.kind = MessageKind::Note});
        std::erase_if(notes_,
                      [](const Message& note) { return note.status == MessageStatus::Queued; });
    }
}

void Runner::run() {
    try {
        recorder_.add_event("", run_.snapshot.last_sequence == 0 ? "began" : "resumed",
                            {{"id", run_.snapshot.run.id},
                             {"target", run_.plan.target},
                             {"source", run_.plan.source}});
        read_inbox();
        step(read_balances(journal_, run_.snapshot.run));
        step(event::Begin{true});
        loop_.soon([this] {
            obey_inbox();
            mind();
        });
        loop_.run();
    } catch (...) {
        abandon();
        throw;
    }
}

// The engine's view of a task is in the snapshot at once, though the other effects wait their turn.
void Runner::step(const engine::Event& event) {
    for (engine::Effect& effect : engine_.step(event)) {
        if (auto* changed = std::get_if<effect::Changed>(&effect)) {
            perform(*changed);
        } else if (auto* won = std::get_if<effect::Won>(&effect)) {
            perform(*won);
        } else {
            effects_.push_back(std::move(effect));
        }
    }
}

void Runner::happen(const engine::Event& event) {
    step(event);
    settle();
}

// Works until only the outside world can move the run on.
void Runner::settle() {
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

void Runner::perform(effect::Changed& changed) {
    using enum TaskStatus;
    const engine::TaskState& state = changed.state;
    journal::TaskRecord& record = recorder_.change_task(changed.task);
    const TaskStatus before = std::exchange(record.status, state.status);
    record.failure = state.failure;
    record.evidence = state.evidence;
    record.reworks = state.reworks;
    record.leaving = state.leaving;
    const std::string owner = state.owner ? name_of(*state.owner) : "";
    if (std::exchange(record.owner, owner) != owner) {
        recorder_.add_event(
            record.name, "claimed",
            {{"owner", owner}, {"text", owner.empty() ? "by nobody" : "by " + owner}});
    }
    const bool asks =
        state.status == Paused && state.failure && state.failure->kind == FailureKind::Approval;
    record.question = asks ? state.failure->message : "";
    if (state.status != Running && state.status != Waiting) {
        timers_.erase(changed.task);
    }
    if (minding_ && (asks || engine::has_ended(state.status))) {
        mind_after(0);
    }
    if (asks) {
        recorder_.add_event(record.name, "asked", Notice{record.question});
        if (run_.snapshot.run.settings.stops_to_ask) {
            loop_.soon([this] { happen(event::Halt{RunStatus::Interrupted}); });
        }
    }
    if (asks || state.status == Pending || state.status == Blocked || state.status == Running ||
        (state.status == before && record.part != Part::Plain)) {
        return;
    }
    Json data = Json::object();
    if (const journal::AttemptRecord* attempt = recorder_.last_attempt(changed.task)) {
        data = {{"costUsd", to_usd(state.spent)}, {"durationMs", attempt->duration_ms}};
    }
    if (state.failure) {
        data["error"] = state.failure->message;
        data["errorCode"] = state.failure->kind;
        if (state.failure->resets_at) {
            data["resetsAt"] = *state.failure->resets_at;
        }
    }
    recorder_.add_event(record.name, squads::name_of(state.status), std::move(data));
    if (state.status == Completed && run_.assignments.rules.tasks[changed.task].paid) {
        recorder_.need_durability();
    }
}

void Runner::perform(const effect::Rest& rest) {
    rests_[rest.lane] =
        loop_.after(rest.milliseconds, [this, lane = rest.lane] { happen(event::Rested{lane}); });
}

// Its tasks would only run into the same limit, and make it last longer.
void Runner::throttle(const Backend& backend, std::int64_t milliseconds) {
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

void Runner::perform(const effect::Stop& stop) {
    if (const auto found = attempts_.find(stop.task); found != attempts_.end()) {
        found->second->stop(stop.reason);
        touch(stop.task);
    } else if (const auto shift = shifts_.find(stop.task); shift != shifts_.end()) {
        shift->second.stop = stop.reason;
        // A check costs nothing, so no cap ends it.
        if (!is_cap(stop.reason)) {
            workspaces_.stop(stop.task);
        }
    }
}

void Runner::perform(const effect::Sleep& sleep) {
    if (run_.snapshot.tasks[sleep.task].status == TaskStatus::Waiting) {
        timers_[sleep.task] = loop_.after(sleep.milliseconds,
                                          [this, task = sleep.task] { happen(event::Woke{task}); });
    }
}

void Runner::perform(const effect::Won& won) {
    const journal::RunRecord& record = run_.snapshot.run;
    const journal::TaskRecord& winner = run_.snapshot.tasks[won.winner];
    journal::TaskRecord& race = recorder_.change_task(won.race);
    race.backend = winner.backend;
    race.model = winner.model;
    race.receipt = winner.receipt;
    write_artifact(session_.places(), record, race.name,
                   read_plain_file(record.artifact(winner.name)));
    recorder_.add_event(race.name, Notice::type, Notice{winner.backend + " has won"});
}

void Runner::perform(const effect::End& end) {
    restore_run_folder(session_.places(), run_.snapshot.run, run_.plan);
    const journal::RunRecord& record = run_.snapshot.run;
    if (end.status == RunStatus::Completed && record.settings.on_success) {
        recorder_.commit();
        error = call_back("", *record.settings.on_success, {{"run", record.id}});
    }
    recorder_.close(end.status);
    announce_end(session_, record);
    loop_.stop();
}

// A team's runner has no terminal to warn at.
void Runner::warn(TaskId task, const std::string& text) {
    if (run_.plan.team) {
        post({.from = runner_name,
              .to = lead_name,
              .text = fmt::format("{}: {}", name_of(task), text)});
    } else {
        session_.warn(text);
    }
}

// The work is done and kept, so a failure here does not become its own. Returns the failure.
std::optional<std::string> Runner::call_back(const std::string& task, Call call, const Json& more) {
    call.request.update(more);
    try {
        for (const Block& block : session_.call(call.operation, call.request).view) {
            recorder_.add_event(task, Notice::type, Notice{block.text});
        }
        return std::nullopt;
    } catch (const Error& trouble) {
        recorder_.add_event(task, Notice::type, Notice{trouble.what()});
        session_.warn(trouble.what());
        return trouble.what();
    }
}

// Ends every process, and keeps the spend if the journal will still take it.
void Runner::abandon() noexcept {
    try {
        const auto attempts = std::exchange(attempts_, {});
        for (const auto& [task, attempt] : attempts) {
            recorder_.set_spend(task, attempt->meter());
        }
        recorder_.commit();
    } catch (const std::exception& trouble) {
        loader::log_debug(trouble.what());
    }
}

void announce_end(const loader::Session& session, const journal::RunRecord& run) {
    for (const std::string& operation : session.providers(ended_topic)) {
        try {
            session.call(operation, {{"run", run.id},
                                     {"project", run.project},
                                     {"target", run.target},
                                     {"status", run.status}});
        } catch (const Error& error) {
            session.warn(error.what());
        }
    }
}

std::vector<engine::TaskState> saved_states(const journal::Snapshot& snapshot) {
    std::map<std::string_view, TaskId> teammates;
    for (TaskId task = 0; task < snapshot.tasks.size(); ++task) {
        if (snapshot.tasks[task].part == Part::Teammate) {
            teammates[snapshot.tasks[task].name] = task;
        }
    }
    std::vector<engine::TaskState> states;
    states.reserve(snapshot.tasks.size());
    for (const journal::TaskRecord& task : snapshot.tasks) {
        states.push_back(
            {.status = task.status,
             .failure = task.failure,
             .evidence = task.evidence,
             .reworks = task.reworks,
             .owner = task.owner.empty() ? std::nullopt : std::optional(teammates.at(task.owner)),
             .leaving = task.leaving});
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
    allow_descriptors_for(run);
    std::optional<Problem> trouble;
    std::optional<std::string> afterwards;
    try {
        Runner runner(loop, session, journal, run, observer);
        runner.run();
        afterwards = runner.error;
    } catch (...) {
        trouble = current_error().problem();
    }
    if (std::error_code ignored; record.status == RunStatus::Completed) {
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
