// The ways in which finished work is not the end of a task: it is sent back, or it lost a race.
#include "engine/engine.hpp"

namespace squads::engine {

// A conflict is not the task's fault, and each means that another task has finished, so conflicts
// have a bound of their own.
bool Engine::reworks(TaskId id, const event::Finished& finished) {
    constexpr int most_conflicts = 10;
    Task& task = tasks_[id];
    const Failure& failure = *finished.failure;
    if (failure.evidence.empty()) {
        return false;
    }
    const bool allowed = failure.kind == FailureKind::Hook ||
                         (failure.kind == FailureKind::Conflict ? task.conflicts++ < most_conflicts
                                                                : task.rounds++ < task.rework);
    if (finished.send_back.empty()) {
        task.evidence = failure.evidence;
        task.reworks += allowed ? 1 : 0;
    } else if (allowed) {
        send_back(id, finished);
    }
    if (allowed) {
        task.failure = Failure{failure.kind, failure.message};
        make_ready(id);
    }
    return allowed;
}

// The tasks between the named ones and the reviewer built on their work, so they run again too.
void Engine::send_back(TaskId reviewer, const event::Finished& finished) {
    std::set<TaskId> ancestors;
    for (std::vector<TaskId> open{reviewer}; !open.empty();) {
        const TaskId id = open.back();
        open.pop_back();
        for (const TaskId dependency : tasks_[id].dependencies) {
            const bool lost = tasks_[id].race && dependency != tasks_[id].winner;
            if (!lost && ancestors.insert(dependency).second) {
                open.push_back(dependency);
            }
        }
    }
    std::vector<TaskId> redone;
    for (TaskId id : finished.send_back) {
        id = tasks_[id].winner.value_or(id);
        if (ancestors.erase(id) > 0) {
            tasks_[id].evidence = finished.failure->evidence;
            ++tasks_[id].reworks;
            redone.push_back(id);
        }
    }
    for (size_t next = 0; next < redone.size(); ++next) {
        std::ranges::copy_if(tasks_[redone[next]].dependants, std::back_inserter(redone),
                             [&](TaskId dependant) { return ancestors.erase(dependant) > 0; });
    }
    std::erase_if(redone, [&](TaskId id) { return tasks_[id].status != TaskStatus::Completed; });
    for (const TaskId id : redone) {
        for (const TaskId dependant : tasks_[id].dependants) {
            ++tasks_[dependant].unfinished_dependencies;
            if (tasks_[dependant].status == TaskStatus::Pending) {
                set_status(dependant, TaskStatus::Blocked);
            }
        }
    }
    for (const TaskId id : redone) {
        tasks_[id].failure = Failure{finished.failure->kind, "a review sent work back"};
        make_ready(id);
    }
}

bool Engine::has_lost(const Task& task) const {
    return (task.failure && task.failure->kind == FailureKind::Outrun) ||
           (task.status != TaskStatus::Completed &&
            std::ranges::any_of(task.dependants, [&](TaskId dependant) {
                return tasks_[dependant].race && tasks_[dependant].status == TaskStatus::Completed;
            }));
}

void Engine::lose(TaskId id) {
    stop_waiting(id);
    tasks_[id].failure = explain(FailureKind::Outrun, tasks_[id]);
    set_status(id, TaskStatus::Cancelled);
}

// Doing nothing is the quickest way to pass a check, so it wins only when nobody has done more.
void Engine::decide(TaskId id) {
    Task& race = tasks_[id];
    const std::vector<TaskId>& racers = race.dependencies;
    const auto status_of = [&](TaskId racer) { return tasks_[racer].status; };
    auto winner = std::ranges::find_if(racers, [&](TaskId racer) {
        return status_of(racer) == TaskStatus::Completed && !tasks_[racer].did_nothing;
    });
    if (halted_ || race.status != TaskStatus::Blocked ||
        (winner == racers.end() && !std::ranges::all_of(racers, engine::has_ended, status_of))) {
        return;
    }
    winner = winner != racers.end() ? winner
                                    : std::ranges::find(racers, TaskStatus::Completed, status_of);
    if (winner == racers.end()) {
        if (std::ranges::count(racers, TaskStatus::Skipped, status_of) == std::ssize(racers)) {
            give_up(id, TaskStatus::Skipped, explain(FailureKind::Dependency, race));
        } else {
            give_up(id, TaskStatus::Failed, {FailureKind::Check, "no backend's work was accepted"});
        }
        return;
    }
    for (const TaskId racer : racers) {
        if (status_of(racer) == TaskStatus::Running) {
            stop(racer, FailureKind::Outrun);
        } else if (!engine::has_ended(status_of(racer))) {
            lose(racer);
        }
    }
    race.winner = *winner;
    effects_.emplace_back(effect::Won{id, *winner});
    complete(id);
}

}  // namespace squads::engine
