// What one attempt has spent, from a backend's Usage and Statement events.
#pragma once

#include <squads/support/prices.hpp>

#include "journal/records.hpp"

namespace squads::runner {

class Meter {
public:
    // Unless it is `paid`, only tokens are counted.
    explicit Meter(bool paid = true) : paid_(paid) {}

    void record(const Usage& usage, const Prices& prices);
    void record(const Statement& statement, const Prices& prices);

    // A call that was cut short stays in it, as an estimate: its prompt was billed all the same.
    journal::Spend total() const;

    // The same by model. A model that has been in it stays in it.
    const journal::Bill& bill() const { return bill_; }

private:
    struct Entry {
        std::string model;
        journal::Spend spend;
        bool finished;
    };

    Entry price(const Usage& usage, const Prices& prices, bool one_call) const;
    void count(const Entry& entry, int times);

    bool paid_;
    std::unordered_map<std::string, Entry> calls_;  // Those that no statement covers.
    journal::Bill bill_;
    int estimates_ = 0;
};

}  // namespace squads::runner
