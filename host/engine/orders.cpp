// Changes to a run while it goes on. The runner has checked that each makes sense.
#include "engine/engine.hpp"

namespace squads::engine {

void Engine::on(const event::Added& added) {
    const TaskId first = tasks_.size();
    free_lanes_ = added.free_lanes;
    add(added.tasks, added.states);
    for (TaskId id = first; id < tasks_.size(); ++id) {
        closing_ &= tasks_[id].part != Part::Teammate;
        begin(id);
    }
}

void Engine::on(const event::Rejoined& rejoined) {
    Task& teammate = tasks_[rejoined.teammate];
    static_cast<TaskRules&>(teammate) = rejoined.rules;
    closing_ = false;
    teammate.failure.reset();
    teammate.given_up.clear();
    set_status(rejoined.teammate, TaskStatus::Idle);
}

void Engine::on(const event::Ordered& order) {
    const TaskId id = order.task;
    switch (order.verb) {
        case Verb::Assign:
            return reassign(id, order.other);
        case Verb::Link:
        case Verb::Unlink:
            return link(id, order.other.value(), order.verb == Verb::Link);
        case Verb::Pause:
            return interrupt(id, FailureKind::Paused);
        case Verb::Withdraw:
        case Verb::Clear:
            return interrupt(id, FailureKind::Withdrawn);
        case Verb::Decline:
            return interrupt(id, FailureKind::Declined);
        case Verb::Approve:
            tasks_[id].question.clear();
            return reopen(id);
        case Verb::Resume:
            return reopen(id);
        case Verb::Complete:
            stop_waiting(id);
            return complete(id);
        case Verb::Dismiss:
        case Verb::Kill:
            return dismiss(id, order.verb == Verb::Kill);
        case Verb::Close:
            return close();
        case Verb::Budget:
            return change_budget(order.micros);
        case Verb::Add:
            return;
    }
}

void Engine::close() {
    closing_ = true;
    for (const TaskId teammate : teammates_) {
        if (tasks_[teammate].status != TaskStatus::Completed) {
            dismiss(teammate, false);
        }
    }
}

void Engine::change_budget(Micros budget) {
    budget_ = budget;
    enforce_caps();
    for (TaskId id = 0; id < tasks_.size(); ++id) {
        Task& task = tasks_[id];
        task.stuck = false;
        if (task.part != Part::Teammate && engine::has_ended(task.status) && task.failure &&
            task.failure->kind == FailureKind::RunCap) {
            reopen(id);
        }
    }
}

void Engine::link(TaskId id, TaskId dependency, bool linked) {
    Task& task = tasks_[id];
    if ((std::ranges::count(task.dependencies, dependency) > 0) == linked) {
        return;
    }
    if (linked) {
        task.dependencies.push_back(dependency);
        tasks_[dependency].dependants.push_back(id);
    } else {
        std::erase(task.dependencies, dependency);
        std::erase(tasks_[dependency].dependants, id);
    }
    if (tasks_[dependency].status != TaskStatus::Completed) {
        linked ? ++task.unfinished_dependencies : --task.unfinished_dependencies;
    }
    measure_paths();
    if (task.status == TaskStatus::Pending || task.status == TaskStatus::Blocked) {
        make_ready(id);
    } else if (task.status == TaskStatus::Skipped && task.unfinished_dependencies == 0) {
        reopen(id);
    }
}

// If it is running, this takes effect when its attempt has ended, unless that has succeeded.
void Engine::interrupt(TaskId id, FailureKind reason) {
    Task& task = tasks_[id];
    if (running_.contains(id)) {
        task.ordered = reason;
        stop(id, reason);
        return;
    }
    stop_waiting(id);
    const std::optional<TaskId> owner =
        std::exchange(task.changes_hands, false) ? task.next_owner : task.owner;
    if (reason != FailureKind::Reassigned && reason != FailureKind::Paused) {
        give_up(id, reason == FailureKind::Declined ? TaskStatus::Failed : TaskStatus::Cancelled,
                explain(reason, task));
        return;
    }
    task.failure = explain(reason, task);
    if (reason == FailureKind::Paused || halted_) {
        set_status(id,
                   reason == FailureKind::Paused ? TaskStatus::Paused : TaskStatus::Interrupted);
    }
    if (task.status == TaskStatus::Running || owner != task.owner) {
        reassign(id, owner);
    }
}

void Engine::reopen(TaskId id) {
    Task& task = tasks_[id];
    if (running_.contains(id)) {
        task.ordered = FailureKind::Reassigned;  // It is being stopped, and will start again.
        return;
    }
    task.failures = task.rounds = task.conflicts = 0;
    if (task.attempts == 0) {
        task.failure.reset();
    }
    make_ready(id);
    for (std::vector<TaskId> open{id}; !open.empty();) {
        const TaskId cause = open.back();
        open.pop_back();
        for (const TaskId dependant : tasks_[cause].dependants) {
            if (Task& next = tasks_[dependant]; next.status == TaskStatus::Skipped) {
                next.failure.reset();
                set_status(dependant, TaskStatus::Blocked);
                open.push_back(dependant);
            }
        }
    }
}

}  // namespace squads::engine
