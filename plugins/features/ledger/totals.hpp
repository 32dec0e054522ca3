// Works out a session's rows of `totals` from its calls, reports and entries. They depend on
// nothing else but the prices, so the order in which files and the journal are read changes no
// figure.
#pragma once

#include <set>
#include <squads/support/prices.hpp>

#include "store.hpp"

namespace squads::ledger {

class Totals {
public:
    Totals(Store& store, Prices prices) : store_(store), prices_(std::move(prices)) {}

    // Returns the other sessions that have copies of its calls.
    std::set<Name> rebuild(Name session);

private:
    // A call, or an entry of the journal.
    struct Item {
        std::int64_t at = 0;
        Account account;
        Amount amount;
        bool priced = true;  // Its cost is the assistant's or the journal's.
    };

    struct Line {
        std::int64_t quarter = 0;
        Account account;
        bool unpriced = false;

        auto operator<=>(const Line&) const = default;
    };

    std::vector<Item> entries_of(Name session);
    bool claims(Name session, std::int64_t key, Item& call, std::set<Name>& others);
    Name first_project(Name session);
    std::int64_t first_entry_at(Name session);
    void add_beyond(const std::vector<Item>& entries, std::vector<Item> calls);
    void add_entry(const Item& entry);
    void add_call(Item call);
    Prices::Quote quote(const Item& item, bool one_call);

    Store& store_;
    Prices prices_;
    std::unordered_map<Name, const ModelPrice*> model_prices_;
    std::map<Line, Amount> lines_;
    std::unordered_map<Name, std::int64_t> first_entries_;
};

}  // namespace squads::ledger
