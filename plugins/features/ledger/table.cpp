#include "table.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::ledger {
namespace {

// A spreadsheet takes a cell that begins with one of these for a formula, even in quotes.
std::string csv_cell(std::string_view text) {
    std::string cell = printable_line(text);
    if (trim(cell).find_first_of("=+-@") == 0) {
        cell.insert(0, "'");
    }
    return cell.find_first_of("\",;") == std::string::npos
               ? cell
               : '"' + replace_all(cell, "\"", "\"\"") + '"';
}

std::string with_commas(std::int64_t count) {
    return fmt::format("{}{}", count < 0 ? "-" : "",
                       fmt::group_digits(static_cast<std::uint64_t>(std::abs(count))));
}

Row cells_of(Row keys, const Amount& amount) {
    const Tokens& tokens = amount.tokens;
    for (std::string& key : keys) {
        key = key.empty() ? "(none)" : key;
    }
    keys.insert(keys.end(), {format_usd(to_usd(amount.cost)), with_commas(amount.calls),
                             with_commas(tokens.input), with_commas(tokens.output),
                             with_commas(tokens.cache_write), with_commas(tokens.cache_read)});
    return keys;
}

}  // namespace

CostTable::CostTable(const Sums& sums, Grouping by, std::optional<Grouping> then_by)
    : headings_{std::string(name_of(by))}, all_(sums.all) {
    if (then_by) {
        headings_.emplace_back(name_of(*then_by));
    }
    std::map<std::string, Micros> costs;
    for (const auto& [keys, amount] : sums.rows) {
        entries_.push_back({then_by ? Row{keys.first, keys.second} : Row{keys.first}, amount});
        costs[keys.first] += amount.cost;
    }
    std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
        return std::tuple(is_by_time(by) ? 0 : -costs[entry.keys[0]],
                          std::string_view(entry.keys[0]),
                          then_by && is_by_time(*then_by) ? 0 : -entry.amount.cost);
    });
}

Json CostTable::json() const {
    Json rows = Json::array();
    for (const auto& [keys, amount] : entries_) {
        Json& row = rows.emplace_back(json_of(amount));
        row["key"] = keys[0];
        for (size_t column = 0; column < keys.size(); ++column) {
            row[headings_[column]] = keys[column];
        }
    }
    return rows;
}

Block CostTable::block() const {
    Block table = view::table(headings_, {});
    table.columns.insert(table.columns.end(),
                         {"cost", "calls", "input", "output", "cache write", "cache read"});
    for (const auto& [keys, amount] : entries_) {
        table.rows.push_back(cells_of(keys, amount));
    }
    if (entries_.size() > 1) {
        Row keys(headings_.size(), " ");
        keys[0] = "all";
        table.rows.push_back(cells_of(keys, all_));
    }
    return table;
}

std::string CostTable::csv() const {
    std::string text =
        fmt::format("{},calls,inputTokens,outputTokens,cacheWriteTokens,cacheReadTokens,costUsd\n",
                    fmt::join(headings_, ","));
    for (const auto& [keys, amount] : entries_) {
        for (const std::string& key : keys) {
            text += csv_cell(key) + ",";
        }
        const Tokens& tokens = amount.tokens;
        text += fmt::format("{},{},{},{},{},{:.6f}\n", amount.calls, tokens.input, tokens.output,
                            tokens.cache_write, tokens.cache_read, to_usd(amount.cost));
    }
    return text;
}

}  // namespace squads::ledger
