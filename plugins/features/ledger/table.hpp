// A report's rows as JSON, as a table and as CSV.
#pragma once

#include <squads/operation.hpp>

#include "sums.hpp"

namespace squads::ledger {

class CostTable {
public:
    CostTable(const Sums& sums, Grouping by, std::optional<Grouping> then_by);

    Json json() const;
    Block block() const;
    std::string csv() const;

private:
    struct Entry {
        Row keys;
        Amount amount;
    };

    Row headings_;
    std::vector<Entry> entries_;  // Dates in their order, and all else dearest first.
    Amount all_;
};

}  // namespace squads::ledger
