#include "runner/shared_caps.hpp"

#include <fmt/format.h>

#include <squads/budget.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::runner {

std::vector<SharedCap> gather_shared_caps(const loader::Session& session, const Plan& plan,
                                          const engine::RunRules& rules) {
    std::set<std::string> accounts;
    for (const PlanTask& task : plan.tasks) {
        accounts.insert(task.account);
    }
    accounts.erase("");
    std::vector<SharedCap> caps;
    Micros largest = rules.budget.value_or(0);
    for (const Reply& reply : Host(&session).gather(
             caps_topic,
             CapsRequest{plan.project, {accounts.begin(), accounts.end()}, rules.budget})) {
        for (const SharedCap& cap : reply.data.get<std::vector<SharedCap>>()) {
            largest = std::max(largest, cap.period == Period::Day ? cap.micros : 0);
            caps.push_back(cap);
        }
    }
    for (SharedCap& cap : caps) {
        cap.micros = cap.fallback ? std::max(cap.micros, largest) : cap.micros;
    }
    return caps;
}

bool covers(const SharedCap& cap, const PlanTask& task) {
    return cap.account.empty() || (task.account + "/").starts_with(cap.account + "/");
}

std::vector<size_t> pools_of(const PlanTask& task, const journal::RunRecord& run) {
    std::vector<size_t> pools;
    for (size_t pool = 0; pool < run.settings.shared_caps.size(); ++pool) {
        if (covers(run.settings.shared_caps[pool], task)) {
            pools.push_back(pool);
        }
    }
    return pools;
}

void add_pools(engine::RunRules& rules, const Plan& plan, const journal::RunRecord& run) {
    for (size_t task = 0; task < plan.tasks.size(); ++task) {
        rules.tasks[task].pools = pools_of(plan.tasks[task], run);
    }
    for (const SharedCap& cap : run.settings.shared_caps) {
        rules.pools.push_back({FailureKind::SharedCap,
                               fmt::format("stopped at the {} budget of {} for {}",
                                           name_of(cap.period), format_usd(to_usd(cap.micros)),
                                           cap.account.empty() ? "all runs together" : cap.account),
                               cap.hint});
    }
}

engine::event::Balances read_balances(journal::Journal& journal, const journal::RunRecord& run) {
    engine::event::Balances balances;
    for (const SharedCap& cap : run.settings.shared_caps) {
        balances.left.push_back(
            cap.micros - journal.spent(run.project, cap.account, start_of(cap.period, now_ms())));
    }
    return balances;
}

}  // namespace squads::runner
