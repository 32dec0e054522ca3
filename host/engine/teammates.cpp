// Teammates: each holds at most one task, and a task on the board runs only while one holds it.
#include "engine/engine.hpp"

namespace squads::engine {

std::optional<TaskId> Engine::holder_of(TaskId id) const {
    const std::optional<TaskId> teammate =
        tasks_[id].part == Part::Teammate ? id : tasks_[id].owner;
    return teammate && tasks_[*teammate].current == id ? teammate : std::nullopt;
}

// Returns whether any of them has been given something to do.
bool Engine::hand_out() {
    bool given = false;
    for (const TaskId id : teammates_) {
        Task& teammate = tasks_[id];
        if (halted_ || teammate.status != TaskStatus::Idle || teammate.current ||
            asides_.contains(id)) {
            continue;
        }
        if (teammate.leaving) {
            depart(id, TaskStatus::Completed);
            given = true;  // Its tasks may be others' now.
        } else if (const std::optional<TaskId> task = next_task_of(id)) {
            hold(id, *task);
            make_ready(*task);
            given = true;
        } else if (!teammate.mail.empty() && !teammate.stuck) {
            teammate.current = id;
            make_ready(id);
            given = true;
        } else if (std::exchange(teammate.has_worked, false)) {
            step_aside(id, std::nullopt);
        }
    }
    return given;
}

// Its own first, then those of its specialty, then anybody's.
std::optional<TaskId> Engine::next_task_of(TaskId id) {
    Task& teammate = tasks_[id];
    const auto take = [&](Queue& queue, std::optional<TaskId> owner) -> std::optional<TaskId> {
        while (!queue.empty()) {
            const TaskId task = queue.top().task;
            queue.pop();
            if (tasks_[task].status == TaskStatus::Pending && tasks_[task].owner == owner &&
                !holder_of(task)) {
                return task;
            }
        }
        return std::nullopt;
    };
    std::optional<TaskId> task = take(teammate.assigned, id);
    for (const std::string& specialty : {teammate.specialty, std::string()}) {
        task = task || !teammate.claims ? task : take(unclaimed_[specialty], std::nullopt);
    }
    return task;
}

void Engine::hold(TaskId holder, TaskId id) {
    Task& teammate = tasks_[holder];
    Task& task = tasks_[id];
    teammate.current = id;
    teammate.has_worked = true;
    teammate.stuck = false;
    task.owner = holder;
    task.lanes = teammate.lanes;
    task.paid = teammate.paid;
    task.given_up.clear();
}

void Engine::step_aside(TaskId teammate, std::optional<TaskId> failed) {
    if (hooked_ && !halted_) {
        asides_.insert(teammate);
        effects_.emplace_back(effect::Hook{teammate, failed});
    }
}

void Engine::on(const event::Returned& returned) {
    asides_.erase(returned.teammate);
}

void Engine::reassign(TaskId id, std::optional<TaskId> owner) {
    Task& task = tasks_[id];
    if (running_.contains(id)) {
        task.next_owner = owner;
        task.changes_hands = true;
        interrupt(id, task.ordered.value_or(FailureKind::Reassigned));
        return;
    }
    const std::optional<TaskId> holder = holder_of(id);
    if (holder) {
        tasks_[*holder].current.reset();
    }
    task.owner = owner;
    // A plan that awaits approval is its author's, and the next has to make its own.
    if (holder || task.status == TaskStatus::Pending || task.status == TaskStatus::Running) {
        stop_waiting(id);
        make_ready(id);
    } else {
        set_status(id, task.status);
    }
}

void Engine::dismiss(TaskId id, bool at_once) {
    Task& teammate = tasks_[id];
    const std::optional<TaskId> task = teammate.current;
    teammate.leaving = true;
    effects_.emplace_back(effect::Changed{id, teammate});
    if (teammate.status == TaskStatus::Failed) {
        depart(id, TaskStatus::Completed);
    } else if (!task || (running_.contains(*task) && !at_once)) {
        return;
    } else if (task != id) {
        reassign(*task, std::nullopt);
    } else if (running_.contains(id)) {
        interrupt(id, FailureKind::Withdrawn);
    } else {
        stop_waiting(id);
        set_status(id, TaskStatus::Idle);
    }
}

// One that has failed keeps its mail, for when it is back.
void Engine::depart(TaskId id, TaskStatus status) {
    tasks_[id].leaving = false;
    set_status(id, status);
    if (status == TaskStatus::Completed) {
        return_mail(id);
    }
    for (TaskId task = 0; task < tasks_.size(); ++task) {
        if (tasks_[task].owner == id && !engine::has_ended(tasks_[task].status)) {
            reassign(task, std::nullopt);
        }
    }
}

// With a bad login or no program, it would only claim every task in turn and fail it.
bool Engine::retires_holder(TaskId id, const Failure& failure) {
    using enum FailureKind;
    const std::optional<TaskId> holder = holder_of(id);
    const FailureKind kind = failure.kind;
    if (!holder || (kind != Auth && kind != Missing && kind != Model && kind != Quota)) {
        return false;
    }
    tasks_[id].failure = tasks_[*holder].failure = failure;
    depart(*holder, TaskStatus::Failed);
    return true;
}

}  // namespace squads::engine
