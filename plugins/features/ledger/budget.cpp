#include "budget.hpp"

#include <fmt/format.h>

#include <squads/budget.hpp>
#include <squads/support/format.hpp>

#include "feed.hpp"
#include "limits.hpp"

namespace squads::ledger {
namespace {

enum class BudgetStatus { None, Ok, Warning, Over };
SQUADS_ENUM(BudgetStatus, "no-budget", "ok", "warning", "over")

struct Balance {
    SharedCap cap;
    Micros spent = 0;

    // Rounded down, so that 100 means that the cap is reached.
    std::int64_t percent() const { return cap.micros > 0 ? 100 * spent / cap.micros : 100; }

    BudgetStatus status() const {
        return percent() >= 100  ? BudgetStatus::Over
               : percent() >= 80 ? BudgetStatus::Warning
                                 : BudgetStatus::Ok;
    }
};

Micros spent_by(const Host& host, const std::string& account, Period period) {
    return host.get<Micros>("journal.spent", SpentRequest{account, period});
}

std::vector<Balance> balances_of(const Host& host, const std::vector<SquadSummary>& squads) {
    CapsRequest request{host.places().project};
    for (const SquadSummary& squad : squads) {
        for (const std::string& agent : squad.agents.empty() ? Row{""} : squad.agents) {
            request.accounts.push_back(squad.name + "/" + agent);
        }
    }
    std::vector<Balance> balances;
    Micros largest = 0;
    for (const Reply& reply : host.gather(caps_topic, request)) {
        for (const SharedCap& cap : reply.data.get<std::vector<SharedCap>>()) {
            balances.push_back({cap, spent_by(host, cap.account, cap.period)});
            largest = std::max(largest, cap.period == Period::Day ? cap.micros : 0);
        }
    }
    // As for a run: a cap that the user has not chosen rises to any that they have.
    for (Balance& balance : balances) {
        balance.cap.micros = std::max(balance.cap.micros, balance.cap.fallback ? largest : 0);
    }
    std::ranges::stable_sort(balances, {}, [](const Balance& each) { return each.cap.account; });
    return balances;
}

}  // namespace

Reply report_budget(const Host& host, const SquadName& request) {
    const auto squads = host.get<std::vector<SquadSummary>>("squads.all", request);
    const std::string account = request.squad.empty() ? "" : squads.at(0).name;
    const std::vector<Balance> balances = balances_of(host, squads);
    try {
        const Ledger fed(host, Patience::Brief);
    } catch (const Error& error) {
        host.warn(error.what());  // The answer does not depend on it.
    }
    const Micros today = spent_by(host, account, Period::Day);
    Reply reply{.data = {{"squad", account.empty() ? Json() : Json(account)},
                         {"spent", to_usd(today)},
                         {"dailyBudget", nullptr},
                         {"weeklyBudget", nullptr},
                         {"dailyPercent", nullptr},
                         {"weeklyPercent", nullptr},
                         {"caps", Json::array()}}};
    Block table = view::table({"runs of", "period", "spent", "cap", "used", "status"}, {});
    BudgetStatus worst = BudgetStatus::None;
    View hints;
    for (const Balance& balance : balances) {
        const SharedCap& cap = balance.cap;
        const std::string period(name_of(cap.period));
        if (cap.account == account) {
            reply.data[period + "Budget"] = to_usd(cap.micros);
            reply.data[period + "Percent"] = balance.percent();
        }
        // The overall cap is no budget of a squad's, but stops it all the same.
        if (account.empty() || !cap.account.empty() || balance.status() != BudgetStatus::Ok) {
            worst = std::max(worst, balance.status());
        }
        reply.data["caps"].push_back({{"account", cap.account},
                                      {"period", period},
                                      {"spent", to_usd(balance.spent)},
                                      {"budget", to_usd(cap.micros)},
                                      {"percent", balance.percent()},
                                      {"status", balance.status()}});
        table.rows.push_back({cap.account.empty() ? "all projects" : cap.account, period,
                              format_usd(to_usd(balance.spent)), format_usd(to_usd(cap.micros)),
                              fmt::format("{}%", balance.percent()),
                              std::string(name_of(balance.status()))});
        if (balance.status() == BudgetStatus::Over) {
            hints.push_back(view::note(cap.hint));
        }
    }
    reply.data["status"] = worst;
    reply.failed = worst == BudgetStatus::Over;
    reply.view = {
        view::text(fmt::format("{} spent {} today{}{}.\n\n",
                               account.empty() ? "Runs have" : account + " has",
                               format_usd(to_usd(today)), plan_type(host).label(),
                               worst == BudgetStatus::None ? ", and has no cap of its own" : "")),
        std::move(table)};
    reply.view.insert(reply.view.end(), hints.begin(), hints.end());
    return reply;
}

}  // namespace squads::ledger
