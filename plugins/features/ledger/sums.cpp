#include "sums.hpp"

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::ledger {
namespace {

constexpr std::int64_t hour_ms = 3'600'000;

struct Total {
    std::int64_t at = 0;
    Name session = 0;
    Account account;
    bool unpriced = false;
    Amount amount;
};

// Oldest first.
template <class Visit>
void each_total(Store& store, const Scope& scope, Range range, Visit visit) {
    const std::string inside = (fs::path(scope.project) / "").string();
    Query row = store.database.query("SELECT * FROM totals WHERE quarter >= ? AND quarter < ?",
                                     range.begin / quarter_ms, range.end / quarter_ms);
    while (row.next()) {
        const Account account = read_account(row, 2);
        const std::string& project = store.text(account.project);
        if ((project == scope.project || project.starts_with(inside)) &&
            (scope.squad.empty() || store.text(account.squad) == scope.squad)) {
            visit(Total{row.integer(0) * quarter_ms, row.integer(1), account, row.integer(7) != 0,
                        read_amount(row, 8)});
        }
    }
}

class Keys {
public:
    Keys(Store& store, Grouping by) : store_(store), by_(by) {}

    // Valid until the next call.
    const std::string& of(const Total& total) {
        const Account& account = total.account;
        switch (by_) {
            case Grouping::Squad:
                return store_.text(account.squad);
            case Grouping::Model:
                return store_.text(account.model);
            case Grouping::Project:
                return store_.text(account.project);
            case Grouping::Session:
                return store_.text(total.session);
            case Grouping::Backend:
                return store_.text(account.backend);
            case Grouping::Agent:
                return made_ = (account.squad == 0 ? "" : store_.text(account.squad) + "/") +
                               store_.text(account.agent);
            default:
                return date_of(total.at);
        }
    }

private:
    const std::string& date_of(std::int64_t time) {
        if (!day_.has(time)) {
            day_ = day_around(time);
            made_ = format_local_time(by_ == Grouping::Week ? start_of(Period::Week, time) : time,
                                      by_ == Grouping::Month ? "%Y-%m" : "%F");
        }
        return made_;
    }

    Store& store_;
    Grouping by_;
    Range day_{0, 0};
    std::string made_;
};

}  // namespace

Sums sum_up(Store& store, const Scope& scope, Range range, Grouping by,
            std::optional<Grouping> then_by) {
    Sums sums;
    Keys first(store, by);
    Keys second(store, then_by.value_or(by));
    each_total(store, scope, range, [&](const Total& total) {
        const std::string& model = store.text(total.account.model);
        sums.all.add(total.amount);
        sums.rows[{first.of(total), then_by ? second.of(total) : ""}].add(total.amount);
        sums.by_squad[store.text(total.account.squad)].add(total.amount);
        sums.by_model[model].add(total.amount);
        if (total.unpriced) {
            sums.unpriced[model].add(total.amount);
        }
    });
    // An assistant's own account may have moved all that a model had to another spelling of it.
    const auto is_nothing = [](const auto& row) { return row.second == Amount{}; };
    std::erase_if(sums.rows, is_nothing);
    std::erase_if(sums.by_model, is_nothing);
    std::erase_if(sums.unpriced, is_nothing);
    return sums;
}

Recent sum_recent(Store& store, const Scope& scope, std::int64_t now) {
    const Range today = day_around(now);
    const Range week{start_of(Period::Week, now), today.end};
    const Range hour{(now - hour_ms) / quarter_ms * quarter_ms, now + 1};
    Recent recent;
    Micros burnt = 0;
    each_total(store, scope, {std::min(week.begin, hour.begin), today.end},
               [&](const Total& total) {
                   recent.today.add(today.has(total.at) ? total.amount : Amount{});
                   recent.week.add(week.has(total.at) ? total.amount : Amount{});
                   burnt += hour.has(total.at) ? total.amount.cost : 0;
                   if (total.unpriced && week.has(total.at)) {
                       recent.unpriced.insert(store.text(total.account.model));
                   }
               });
    recent.per_hour = std::llround(static_cast<double>(std::max<Micros>(burnt, 0)) * hour_ms /
                                   static_cast<double>(now - hour.begin));
    return recent;
}

std::optional<SessionSum> sum_session(Store& store, const std::string& id) {
    std::optional<SessionSum> sum;
    Query row =
        store.database.query("SELECT * FROM totals WHERE session = ?", store.find(id).value_or(-1));
    while (row.next()) {
        sum = sum.value_or(SessionSum{});
        sum->amount.add(read_amount(row, 8));
        sum->unpriced |= row.integer(7) != 0;
    }
    return sum;
}

std::optional<double> cache_hit_ratio(const Tokens& tokens) {
    const std::int64_t prompts = tokens.input + tokens.cache_write + tokens.cache_read;
    return prompts <= 0 ? std::nullopt
                        : std::optional(static_cast<double>(tokens.cache_read) /
                                        static_cast<double>(prompts));
}

Json json_of(const Amount& amount) {
    Json json;
    json["calls"] = amount.calls;
    json["inputTokens"] = amount.tokens.input;
    json["outputTokens"] = amount.tokens.output;
    json["cacheWriteTokens"] = amount.tokens.cache_write;
    json["cacheWriteHourTokens"] = amount.tokens.cache_write_hour;
    json["cacheReadTokens"] = amount.tokens.cache_read;
    json["costUsd"] = to_usd(amount.cost);
    return json;
}

}  // namespace squads::ledger
