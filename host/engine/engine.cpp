#include "engine/engine.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::engine {
namespace {

// Trying again cannot help a bad login, a missing model or an empty purse.
bool is_worth_retrying(FailureKind kind) {
    using enum FailureKind;
    return kind == Error || kind == RateLimit || kind == Outage || kind == EmptyAnswer ||
           kind == Crash || kind == Timeout || kind == Stalled;
}

std::int64_t back_off_ms(int failures) {
    return std::min<std::int64_t>(std::int64_t{500} << std::min(failures - 1, 10), 60'000);
}

bool awaits_answer(const TaskState& task) {
    return task.failure && task.failure->kind == FailureKind::Approval;
}

FailureKind reason_of(RunStatus halted) {
    return halted == RunStatus::Cancelled ? FailureKind::Cancelled : FailureKind::Interrupted;
}

TaskStatus task_status_of(RunStatus halted) {
    return halted == RunStatus::Cancelled ? TaskStatus::Cancelled : TaskStatus::Interrupted;
}

}  // namespace

Engine::Engine(RunRules rules, std::vector<TaskState> saved)
    : budget_(rules.budget),
      parallel_(rules.parallel),
      pools_(std::move(rules.pools)),
      free_lanes_(std::move(rules.free_lanes)),
      left_(pools_.size()),
      stays_open_(rules.stays_open),
      hooked_(rules.hooked) {
    add(std::move(rules.tasks), std::move(saved));
}

void Engine::add(std::vector<TaskRules> rules, std::vector<TaskState> states) {
    const TaskId first = tasks_.size();
    states.resize(rules.size());
    tasks_.resize(first + rules.size());
    for (TaskId id = first; id < tasks_.size(); ++id) {
        static_cast<TaskRules&>(tasks_[id]) = std::move(rules[id - first]);
        static_cast<TaskState&>(tasks_[id]) = std::move(states[id - first]);
        spent_ += tasks_[id].spent;
        if (tasks_[id].part == Part::Teammate) {
            teammates_.push_back(id);
        }
    }
    for (TaskId id = first; id < tasks_.size(); ++id) {
        for (const TaskId dependency : tasks_[id].dependencies) {
            tasks_[dependency].dependants.push_back(id);
            if (tasks_[dependency].status != TaskStatus::Completed) {
                ++tasks_[id].unfinished_dependencies;
            } else if (tasks_[id].race) {
                tasks_[id].winner = dependency;
            }
        }
    }
    measure_paths();
}

void Engine::measure_paths() {
    std::vector<size_t> unmeasured(tasks_.size());
    std::vector<TaskId> measured;
    for (TaskId id = 0; id < tasks_.size(); ++id) {
        unmeasured[id] = tasks_[id].dependants.size();
        if (unmeasured[id] == 0) {
            measured.push_back(id);
        }
    }
    while (!measured.empty()) {
        const Task& task = tasks_[measured.back()];
        measured.pop_back();
        for (const TaskId dependency : task.dependencies) {
            size_t& length = tasks_[dependency].path_length;
            length = std::max(length, task.path_length + 1);
            if (--unmeasured[dependency] == 0) {
                measured.push_back(dependency);
            }
        }
    }
}

Effects Engine::step(const Event& event) {
    if (ended_) {
        return {};
    }
    std::visit([this](const auto& happened) { on(happened); }, event);
    if (begun_) {
        dispatch();
        while (hand_out()) {
            dispatch();
        }
        if (is_over()) {
            end();
        }
    }
    return std::exchange(effects_, {});
}

bool Engine::is_over() const {
    const bool awaits_the_user =
        expects_orders_ || (!closing_ && (stays_open_ || !paused_.empty()));
    return running_.empty() && sleeping_ == 0 && parked_.empty() &&
           (halted_ || (asides_.empty() && !awaits_the_user));
}

// A board's cancelled tasks are no longer wanted. Any other run was asked for as a whole.
void Engine::end() {
    ended_ = true;
    bool failed = false;
    bool complete = !stays_open_ || closing_;
    for (TaskId id = 0; id < tasks_.size(); ++id) {
        const Task& task = tasks_[id];
        // A blocked one was running when a dependency was sent back, and that has failed since.
        if (!halted_ && !closing_ && task.status == TaskStatus::Blocked) {
            give_up(id, TaskStatus::Skipped, explain(FailureKind::Dependency, task));
        } else if (!halted_ && !closing_ && task.status == TaskStatus::Pending) {
            give_up(id, TaskStatus::Skipped,
                    task.failure && !task.failure->hint.empty()
                        ? *task.failure
                        : Failure{FailureKind::Missing, "no teammate can take it"});
        }
        const bool is_done =
            task.status == TaskStatus::Completed || has_lost(task) || task.part == Part::Teammate;
        failed |= !is_done && !is_withdrawn(task.failure);
        complete &= is_done || (stays_open_ && is_withdrawn(task.failure));
    }
    for (const TaskId id : complete ? teammates_ : std::vector<TaskId>()) {
        if (tasks_[id].status == TaskStatus::Idle) {
            depart(id, TaskStatus::Completed);
        }
    }
    const RunStatus otherwise = closing_ ? RunStatus::Interrupted
                                : failed ? RunStatus::Failed
                                         : RunStatus::Cancelled;
    effects_.emplace_back(
        effect::End{complete ? RunStatus::Completed : halted_.value_or(otherwise)});
}

void Engine::on(const event::Begin& beginning) {
    expects_orders_ = beginning.expects_orders;
    begun_ = true;
    for (const TaskId id : teammates_) {
        begin(id);
    }
    for (TaskId id = 0; id < tasks_.size(); ++id) {
        if (tasks_[id].part != Part::Teammate) {
            begin(id);
        }
    }
    for (TaskId id = 0; id < tasks_.size(); ++id) {
        if (tasks_[id].race) {
            decide(id);
        }
    }
}

void Engine::begin(TaskId id) {
    Task& task = tasks_[id];
    if (task.status == TaskStatus::Completed ||
        (is_withdrawn(task.failure) && task.part != Part::Teammate)) {
        return;
    }
    if (has_lost(task)) {
        if (task.status != TaskStatus::Failed && task.status != TaskStatus::Cancelled) {
            task.status = TaskStatus::Blocked;  // This engine has no timer for it.
            lose(id);
        }
        return;
    }
    // Its teammate's conversation and worktree are in the middle of it.
    const bool is_under_way =
        task.status == TaskStatus::Running ||
        (task.status == TaskStatus::Paused && awaits_answer(task) && task.attempts > 0);
    if (is_under_way && task.owner && tasks_[*task.owner].status == TaskStatus::Idle &&
        !tasks_[*task.owner].current) {
        hold(*task.owner, id);
    }
    if (task.status == TaskStatus::Running) {
        task.failure = explain(FailureKind::Interrupted, task);
    } else if (task.status != TaskStatus::Paused &&
               (task.attempts == 0 || task.part == Part::Teammate)) {
        task.failure.reset();
    }
    if (task.part == Part::Teammate || task.status == TaskStatus::Paused) {
        set_status(id, task.part == Part::Teammate ? TaskStatus::Idle : TaskStatus::Paused);
    } else if (halted_) {
        set_status(id, task_status_of(*halted_));
    } else {
        make_ready(id);
    }
}

void Engine::on(const event::Finished& finished) {
    Task& task = tasks_[finished.task];
    running_.erase(finished.task);
    charge(finished.task, finished.cost);
    if (task.is_metered()) {
        enforce_caps();
    }
    const std::optional<FailureKind> stopping = std::exchange(task.stopping, std::nullopt);
    const std::optional<FailureKind> ordered = std::exchange(task.ordered, std::nullopt);
    task.did_nothing = finished.did_nothing;
    if (stopping == FailureKind::Outrun ||
        (finished.failure && finished.failure->kind == FailureKind::Outrun)) {
        give_up(finished.task, TaskStatus::Cancelled, explain(FailureKind::Outrun, task));
    } else if (!finished.failure) {
        // Even past a cap or a stop: the work is done, and has been paid for.
        complete(finished.task);
    } else if (ordered) {
        interrupt(finished.task, *ordered);
    } else if (finished.failure->kind == FailureKind::Approval) {
        task.failure = finished.failure;
        set_status(finished.task, TaskStatus::Paused);
        if (task.owner && tasks_[*task.owner].leaving) {
            reassign(finished.task, std::nullopt);
        }
    } else if (halted_) {
        give_up(finished.task, task_status_of(*halted_), explain(reason_of(*halted_), task));
    } else if (stopping && is_cap(*stopping)) {
        give_up(finished.task, TaskStatus::Failed, explain(*stopping, task));
    } else if (falls_back(task, finished)) {
        task.failure = finished.failure;
        make_ready(finished.task);
    } else {
        task.given_up.clear();
        if (!reworks(finished.task, finished)) {
            fail_or_retry(finished.task, *finished.failure);
        }
    }
}

void Engine::on(const event::TimedOut& timed_out) {
    stop(timed_out.task, timed_out.reason);
}

void Engine::on(const event::Woke& woke) {
    if (tasks_[woke.task].status == TaskStatus::Waiting) {
        --sleeping_;
        make_ready(woke.task);
    }
}

void Engine::on(const event::Rested& rested) {
    resting_.erase(rested.lane);
    for (const TaskId id : std::exchange(parked_, {})) {
        open_choice(tasks_[id]) ? make_ready(id) : parked_.push_back(id);
    }
}

void Engine::on(const event::Halt& halt) {
    if (halted_) {
        return;
    }
    halted_ = halt.status;
    ready_ = unreserved_ = {};
    sleeping_ = 0;
    parked_.clear();
    for (TaskId id = 0; begun_ && id < tasks_.size(); ++id) {
        const TaskStatus status = tasks_[id].status;
        if (status == TaskStatus::Running) {
            stop(id, reason_of(halt.status));
        } else if (status == TaskStatus::Waiting ||
                   (halt.status == RunStatus::Cancelled &&
                    (status == TaskStatus::Pending || status == TaskStatus::Blocked))) {
            set_status(id, task_status_of(halt.status));
        }
    }
}

void Engine::on(const event::Posted& posted) {
    Task& task = tasks_[posted.task];
    if (task.status == TaskStatus::Completed) {
        effects_.emplace_back(effect::Settled{posted.message, MessageStatus::Undeliverable});
        return;
    }
    task.mail.push_back(posted.message);
    task.stuck = false;
    if (const TaskId reader = task.current.value_or(posted.task);
        running_.contains(reader) && !tasks_[reader].stopping) {
        effects_.emplace_back(effect::Deliver{reader, posted.message});
    }
}

void Engine::on(const event::Received& received) {
    if (std::erase(tasks_[received.task].mail, received.message) > 0 ||
        std::erase(tasks_[holder_of(received.task).value_or(received.task)].mail,
                   received.message) > 0) {
        effects_.emplace_back(effect::Settled{received.message, MessageStatus::Delivered});
    }
}

void Engine::return_mail(TaskId id) {
    for (const MessageId message : std::exchange(tasks_[id].mail, {})) {
        effects_.emplace_back(effect::Settled{message, MessageStatus::Undeliverable});
    }
}

Failure Engine::explain(FailureKind reason, const Task& task) const {
    if (!is_cap(reason)) {
        return {reason, reason == FailureKind::Dependency ? "a dependency did not finish"
                        : reason == FailureKind::Outrun   ? "another backend won the race"
                        : reason == FailureKind::Declined ? "it was not approved"
                                                          : std::string(name_of(reason))};
    }
    if (reason == FailureKind::SharedCap) {
        return pools_[emptiest_pool(task).value()];
    }
    const bool own = reason == FailureKind::TaskCap;
    return {reason, fmt::format("stopped at {} of {}", own ? "its own cap" : "the run's budget",
                                format_usd(to_usd((own ? task.cap : budget_).value_or(0))))};
}

void Engine::set_status(TaskId id, TaskStatus status) {
    using enum TaskStatus;
    Task& task = tasks_[id];
    const bool is_teammate = task.part == Part::Teammate;
    task.status = is_teammate && (status == Cancelled || status == Interrupted) ? Idle : status;
    if (status == Paused) {
        paused_.insert(id);
    } else {
        paused_.erase(id);
    }
    effects_.emplace_back(effect::Changed{id, task});
    const std::optional<TaskId> holder = holder_of(id);
    if (holder && status != Pending && status != Running && status != Waiting &&
        !(status == Paused && awaits_answer(task))) {
        tasks_[*holder].current.reset();
        if (status == Failed && !is_teammate) {
            step_aside(*holder, id);
        }
    }
}

void Engine::make_ready(TaskId id) {
    Task& task = tasks_[id];
    if (task.owner && engine::has_ended(tasks_[*task.owner].status) && !holder_of(id)) {
        task.owner.reset();
    }
    if (task.unfinished_dependencies > 0 || task.race) {
        set_status(id, TaskStatus::Blocked);
    } else if (!task.question.empty()) {
        task.failure = {FailureKind::Approval, task.question};
        set_status(id, TaskStatus::Paused);
    } else {
        set_status(id, TaskStatus::Pending);
        (task.part != Part::Board || holder_of(id) ? ready_
         : task.owner                              ? tasks_[*task.owner].assigned
                                                   : unclaimed_[task.specialty])
            .push({task.path_length, id});
    }
}

void Engine::stop_waiting(TaskId id) {
    if (tasks_[id].status == TaskStatus::Waiting) {
        sleeping_ -= std::erase(parked_, id) == 0 ? 1 : 0;
        tasks_[id].status = TaskStatus::Blocked;
    }
}

void Engine::dispatch() {
    while (parallel_ == 0 || running_.size() < parallel_) {
        auto& queue = !unreserved_.empty() && can_reserve(tasks_[unreserved_.top().task])
                          ? unreserved_
                          : ready_;
        if (queue.empty()) {
            return;
        }
        const TaskId id = queue.top().task;
        queue.pop();
        Task& task = tasks_[id];
        if (task.status != TaskStatus::Pending || (task.part != Part::Plain && !holder_of(id))) {
            continue;
        }
        task.on_free_lane = false;
        const std::optional<FailureKind> cap = cap_reached(task);
        const std::optional<size_t> choice = open_choice(task, cap.has_value());
        if (cap && !choice) {
            give_up(id, task.attempts == 0 ? TaskStatus::Skipped : TaskStatus::Failed,
                    explain(*cap, task));
            continue;
        }
        if (!choice) {
            park(id);
            continue;
        }
        task.on_free_lane = free_lanes_.contains(task.lanes[*choice]);
        if (!can_reserve(task)) {
            unreserved_.push({task.path_length, id});
            continue;
        }
        start(id, *choice);
    }
}

void Engine::start(TaskId id, size_t choice) {
    Task& task = tasks_[id];
    running_.insert(id);
    task.spent_before = task.spent;
    task.choice = choice;
    effect::Start start{id,        ++task.attempts, allowance(task), std::nullopt,
                        task.mail, choice,          task.evidence,   holder_of(id)};
    if (start.teammate && start.teammate != id) {
        std::ranges::copy(tasks_[*start.teammate].mail, std::back_inserter(start.messages));
        std::ranges::sort(start.messages);
    }
    if (const std::optional<Failure> failure = std::exchange(task.failure, std::nullopt)) {
        start.after = failure->kind;
    }
    set_status(id, TaskStatus::Running);
    effects_.emplace_back(std::move(start));
}

// A stop at a cap waits for the assistant's next gate, so a harder one may follow it.
void Engine::stop(TaskId id, FailureKind reason) {
    std::optional<FailureKind>& stopping = tasks_[id].stopping;
    if (running_.contains(id) && (!stopping || (is_cap(*stopping) && !is_cap(reason)))) {
        stopping = reason;
        effects_.emplace_back(effect::Stop{id, reason});
    }
}

void Engine::complete(TaskId id) {
    tasks_[id].changes_hands = false;
    tasks_[id].evidence.clear();
    tasks_[id].failure.reset();
    if (tasks_[id].part == Part::Teammate) {
        tasks_[id].failures = tasks_[id].rounds = tasks_[id].conflicts = 0;
        set_status(id, TaskStatus::Idle);
        return;
    }
    set_status(id, TaskStatus::Completed);
    return_mail(id);
    for (const TaskId dependant : tasks_[id].dependants) {
        Task& next = tasks_[dependant];
        --next.unfinished_dependencies;
        if (next.race) {
            decide(dependant);
        } else if (next.unfinished_dependencies == 0 && next.status == TaskStatus::Blocked &&
                   !halted_) {
            make_ready(dependant);
        }
    }
}

std::optional<size_t> Engine::open_choice(const Task& task, bool free_only) const {
    const auto open = std::ranges::find_if(task.lanes, [&](Lane lane) {
        return !resting_.contains(lane) && !task.given_up.contains(lane) &&
               (!free_only || free_lanes_.contains(lane));
    });
    return open == task.lanes.end() ? std::nullopt
                                    : std::optional(static_cast<size_t>(open - task.lanes.begin()));
}

// Returns whether the task has another lane, or a reset to wait for.
bool Engine::falls_back(Task& task, const event::Finished& finished) {
    // A provider that names a reset and then refuses again, time after time, is not to be believed.
    constexpr int most_waits = 5;
    const FailureKind kind = finished.failure->kind;
    const Lane lane = task.lanes[task.choice];
    if (kind != FailureKind::Quota && kind != FailureKind::Outage && kind != FailureKind::Missing) {
        return false;
    }
    if (finished.reset_in_ms && task.waits++ < most_waits) {
        resting_[lane] = *finished.failure;
        effects_.emplace_back(effect::Rest{lane, *finished.reset_in_ms});
    } else {
        task.given_up.insert(lane);
    }
    return std::ranges::any_of(task.lanes,
                               [&](Lane each) { return !task.given_up.contains(each); });
}

void Engine::park(TaskId id) {
    Task& task = tasks_[id];
    task.failure = resting_.at(*std::ranges::find_if(
        task.lanes, [&](Lane lane) { return !task.given_up.contains(lane); }));
    parked_.push_back(id);
    set_status(id, TaskStatus::Waiting);
}

void Engine::fail_or_retry(TaskId id, Failure failure) {
    Task& task = tasks_[id];
    if (failure.kind == FailureKind::ConversationLost || failure.kind == FailureKind::Steered) {
        task.failure = std::move(failure);
        make_ready(id);
    } else if (is_worth_retrying(failure.kind) && task.failures++ < task.retries) {
        task.failure = std::move(failure);
        ++sleeping_;
        set_status(id, TaskStatus::Waiting);
        effects_.emplace_back(effect::Sleep{id, back_off_ms(task.failures)});
    } else if (!retires_holder(id, failure)) {
        give_up(id, TaskStatus::Failed, std::move(failure));
    }
}

void Engine::give_up(TaskId id, TaskStatus status, Failure failure) {
    failure.evidence.clear();
    tasks_[id].failure = std::move(failure);
    if (tasks_[id].part == Part::Teammate) {
        tasks_[id].stuck = true;
        tasks_[id].failures = tasks_[id].rounds = 0;
        status = TaskStatus::Idle;
    }
    set_status(id, status);
    if (is_withdrawn(tasks_[id].failure)) {
        return_mail(id);
    }
    for (std::vector<TaskId> causes{id}; !causes.empty() && !halted_;) {
        const TaskId cause = causes.back();
        causes.pop_back();
        for (const TaskId dependant : tasks_[cause].dependants) {
            if (tasks_[dependant].race) {
                decide(dependant);
            } else if (tasks_[dependant].status == TaskStatus::Blocked) {
                tasks_[dependant].failure = explain(FailureKind::Dependency, tasks_[dependant]);
                set_status(dependant, TaskStatus::Skipped);
                causes.push_back(dependant);
            }
        }
    }
}

}  // namespace squads::engine
