// Money: what each task has spent, and whether a cap lets it start or go on.
#include "engine/engine.hpp"

namespace squads::engine {

void Engine::on(const event::Spent& spent) {
    charge(spent.task, spent.cost);
    enforce_caps();
}

void Engine::on(const event::Balances& balances) {
    left_ = balances.left;
    enforce_caps();
}

void Engine::charge(TaskId id, Micros cost) {
    Task& task = tasks_[id];
    const Micros more = task.spent_before + cost - task.spent;
    task.spent += more;
    spent_ += more;
    for (const size_t pool : task.pools) {
        left_[pool] -= more;
    }
}

void Engine::enforce_caps() {
    for (const TaskId id : running_) {
        if (const std::optional<FailureKind> cap = cap_reached(tasks_[id])) {
            stop(id, *cap);
        }
    }
}

std::optional<FailureKind> Engine::cap_reached(const Task& task) const {
    if (task.is_metered() && budget_ && spent_ >= *budget_) {
        return FailureKind::RunCap;
    }
    if (task.is_metered() && task.cap && task.spent >= *task.cap) {
        return FailureKind::TaskCap;
    }
    const std::optional<size_t> pool = emptiest_pool(task);
    return task.is_metered() && pool && left_[*pool] <= 0 ? std::optional(FailureKind::SharedCap)
                                                          : std::nullopt;
}

std::optional<size_t> Engine::emptiest_pool(const Task& task) const {
    const auto pool =
        std::ranges::min_element(task.pools, {}, [this](size_t each) { return left_[each]; });
    return pool == task.pools.end() ? std::nullopt : std::optional(*pool);
}

std::optional<Micros> Engine::allowance(const Task& task) const {
    const std::optional<size_t> pool = emptiest_pool(task);
    if (!task.is_metered() || (!task.cap && !budget_ && !pool)) {
        return std::nullopt;
    }
    constexpr Micros unlimited = std::numeric_limits<Micros>::max();
    return std::min({task.cap ? *task.cap - task.spent : unlimited,
                     budget_ ? *budget_ - spent_ : unlimited, pool ? left_[*pool] : unlimited});
}

// A task with a cap of its own reserves what is left of it. If the budget cannot cover that beside
// the running tasks' reservations it waits for them, since one finished task is worth more than
// two that were stopped halfway.
bool Engine::can_reserve(const Task& task) const {
    if (!budget_ || !task.is_metered() || !task.cap) {
        return true;
    }
    Micros reserved = 0;
    for (const TaskId id : running_) {
        const Task& other = tasks_[id];
        if (other.is_metered() && other.cap) {
            reserved += std::max<Micros>(*other.cap - other.spent, 0);
        }
    }
    return reserved == 0 || spent_ + reserved + *task.cap - task.spent <= *budget_;
}

}  // namespace squads::engine
