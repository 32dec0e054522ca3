// Adds up the ledger's totals.
#pragma once

#include <map>
#include <set>

#include "range.hpp"
#include "store.hpp"

namespace squads::ledger {

enum class Grouping { Day, Week, Month, Squad, Agent, Model, Project, Session, Backend };
SQUADS_ENUM(Grouping, "day", "week", "month", "squad", "agent", "model", "project", "session",
            "backend")

inline bool is_by_time(Grouping grouping) {
    return grouping <= Grouping::Month;
}

struct Scope {
    std::string project;  // With the folders in it. All, if empty.
    std::string squad;
};

struct Sums {
    Amount all;
    std::map<std::pair<std::string, std::string>, Amount> rows;  // By their one or two keys.
    std::map<std::string, Amount> by_squad;
    std::map<std::string, Amount> by_model;
    std::map<std::string, Amount> unpriced;  // By model.
};

Sums sum_up(Store& store, const Scope& scope, Range range, Grouping by,
            std::optional<Grouping> then_by);

struct Recent {
    Amount today;
    Amount week;
    Micros per_hour = 0;
    std::set<std::string> unpriced;  // This week's models.
};

Recent sum_recent(Store& store, const Scope& scope, std::int64_t now);

struct SessionSum {
    Amount amount;
    bool unpriced = false;
};

std::optional<SessionSum> sum_session(Store& store, const std::string& id);

// The share of the prompts' tokens that came from the cache.
std::optional<double> cache_hit_ratio(const Tokens& tokens);

Json json_of(const Amount& amount);

}  // namespace squads::ledger
