#include "totals.hpp"

#include "reports.hpp"

namespace squads::ledger {
namespace {

// A call that is this much later than its conversation's last entry was not made by a run.
constexpr std::int64_t journal_lag_ms = 60'000;

// Takes from both as much of each count as they have in common.
void cancel(Amount& call, Amount& recorded) {
    const auto both = [](std::int64_t& one, std::int64_t& other) {
        const std::int64_t common = std::max<std::int64_t>(std::min(one, other), 0);
        one -= common;
        other -= common;
    };
    both(call.calls, recorded.calls);
    both(call.cost, recorded.cost);
    both(call.tokens.input, recorded.tokens.input);
    both(call.tokens.output, recorded.tokens.output);
    both(call.tokens.cache_write, recorded.tokens.cache_write);
    both(call.tokens.cache_read, recorded.tokens.cache_read);
    call.tokens.cache_write_hour = std::min(call.tokens.cache_write_hour, call.tokens.cache_write);
    call.cost = call.tokens == Tokens{} ? 0 : call.cost;
}

}  // namespace

std::set<Name> Totals::rebuild(Name session) {
    lines_.clear();
    first_entries_.clear();
    std::set<Name> others;
    const std::vector<Item> entries = entries_of(session);
    std::vector<Item> calls;
    std::optional<Name> project;  // For the calls that name none.
    const auto take = [&](Item call) {
        if (call.account.project == 0) {
            project = project ? project : first_project(session);
            call.account.project = *project;
        }
        call.priced = call.amount.cost > 0;
        entries.empty() ? add_call(call) : calls.push_back(call);
    };
    const Reports reports = reports_of(store_, session);
    Query row = store_.database.query(
        "SELECT *, EXISTS (SELECT 1 FROM calls WHERE key = own.key AND session <> ?1) "
        "FROM calls AS own WHERE session = ?1",
        session);
    while (row.next()) {
        Item call{row.integer(2),
                  {.project = row.integer(3), .backend = row.integer(4), .model = row.integer(5)},
                  {1, row.integer(6), read_tokens(row, 7)}};
        if (row.integer(12) != 0 && !claims(session, row.integer(1), call, others)) {
            continue;
        }
        if (const auto twin = reports.paired.find(row.integer(1)); twin != reports.paired.end()) {
            call.account.squad = twin->second.account.squad;
            call.account.agent = twin->second.account.agent;
            call.amount.tokens = highest(call.amount.tokens, twin->second.tokens);
        }
        take(call);
    }
    for (const Report& report : reports.alone) {
        take({report.at, report.account, {1, 0, report.tokens}});
    }
    for (const Item& entry : entries) {
        add_entry(entry);
    }
    add_beyond(entries, std::move(calls));

    store_.database.execute("DELETE FROM totals WHERE session = ?", session);
    for (const auto& [line, sum] : lines_) {
        const Account& account = line.account;
        const Tokens& tokens = sum.tokens;
        if (sum != Amount{}) {
            store_.database.execute(
                "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                line.quarter, session, account.project, account.squad, account.agent,
                account.backend, account.model, std::int64_t{line.unpriced}, sum.calls, sum.cost,
                tokens.input, tokens.output, tokens.cache_write, tokens.cache_write_hour,
                tokens.cache_read);
        }
    }
    return others;
}

std::vector<Totals::Item> Totals::entries_of(Name session) {
    std::vector<Item> entries;
    Query row =
        store_.database.query("SELECT * FROM entries WHERE session = ? ORDER BY at", session);
    while (row.next()) {
        entries.push_back({row.integer(2), read_account(row, 3), read_amount(row, 8)});
    }
    return entries;
}

Name Totals::first_project(Name session) {
    Query row = store_.database.query(
        "SELECT project FROM calls WHERE session = ? AND project <> 0 ORDER BY at, key LIMIT 1",
        session);
    return row.next() ? row.integer(0) : 0;
}

std::int64_t Totals::first_entry_at(Name session) {
    const auto [known, is_new] = first_entries_.try_emplace(session);
    if (is_new) {
        Query row = store_.database.query("SELECT min(at) FROM entries WHERE session = ?", session);
        known->second = row.next() && !row.is_null(0) ? row.integer(0) : INT64_MAX;
    }
    return known->second;
}

// Whether a call that several sessions have is this one's; `call` gets the most that any copy says.
// It goes to the session that a run began first, since only that one's entries cover it.
bool Totals::claims(Name session, std::int64_t key, Item& call, std::set<Name>& others) {
    const auto rank = [&](Name holder, std::int64_t at) {
        return std::tuple(first_entry_at(holder), at, std::string_view(store_.text(holder)));
    };
    const auto own = rank(session, call.at);
    bool is_first = true;
    Query row =
        store_.database.query("SELECT * FROM calls WHERE key = ? AND session <> ?", key, session);
    while (row.next()) {
        others.insert(row.integer(0));
        is_first &= own < rank(row.integer(0), row.integer(2));
        call.at = std::min(call.at, row.integer(2));
        call.account.project = call.account.project == 0 ? row.integer(3) : call.account.project;
        call.account.model = call.account.model == 0 ? row.integer(5) : call.account.model;
        call.amount.cost = std::max(call.amount.cost, row.integer(6));
        call.amount.tokens = highest(call.amount.tokens, read_tokens(row, 7));
    }
    return is_first;
}

// The journal has sums and not calls, and may spell their models otherwise. So the calls nearest to
// its entries in time are taken to be those it knows, and what is left of them is added.
void Totals::add_beyond(const std::vector<Item>& entries, std::vector<Item> calls) {
    const auto nearest = [&](const Item& call) -> const Item& {
        const auto after = std::ranges::lower_bound(entries, call.at, {}, &Item::at);
        const bool before_is_nearer =
            after == entries.end() ||
            (after != entries.begin() && call.at - (after - 1)->at < after->at - call.at);
        return *(before_is_nearer ? after - 1 : after);
    };
    std::ranges::stable_sort(
        calls, {}, [&](const Item& call) { return std::abs(nearest(call).at - call.at); });
    Amount recorded;
    for (const Item& entry : entries) {
        recorded.add(entry.amount);
    }
    for (Item& call : calls) {
        if (call.at <= entries.back().at + journal_lag_ms) {
            cancel(call.amount, recorded);
        }
        const Name model = call.account.model;
        call.account = nearest(call).account;
        if (call.amount.tokens == Tokens{}) {
            call.at = nearest(call).at;  // At most its count is left, which goes with its tokens.
            call.priced = true;
        } else {
            call.account.model = model;
        }
        add_call(call);
    }
}

// The journal's cost stands, since `runs` and the caps show it. It is a guess if the model has no
// price and the cost is just what such a model is charged.
void Totals::add_entry(const Item& entry) {
    const Prices::Quote guess = quote(entry, false);
    const bool unpriced =
        !guess.known && entry.amount.cost != 0 && std::abs(guess.cost - entry.amount.cost) <= 1;
    lines_[{entry.at / quarter_ms, entry.account, unpriced}].add(entry.amount);
}

void Totals::add_call(Item call) {
    const Prices::Quote price =
        call.priced ? Prices::Quote{call.amount.cost, true} : quote(call, true);
    call.amount.cost = price.cost;
    lines_[{call.at / quarter_ms, call.account, !price.known}].add(call.amount);
}

Prices::Quote Totals::quote(const Item& item, bool one_call) {
    const auto [price, is_new] = model_prices_.try_emplace(item.account.model);
    if (is_new) {
        price->second = prices_.find(store_.text(item.account.model));
    }
    return prices_.quote(price->second, item.amount.tokens, one_call);
}

}  // namespace squads::ledger
