// The ledger's database, and the shapes of its rows.
#pragma once

#include <map>
#include <squads/money.hpp>
#include <squads/support/database.hpp>

namespace squads::ledger {

using Name = std::int64_t;  // A row of `names`; 0 is the empty text.

inline constexpr std::int64_t quarter_ms = 900'000;

struct Amount {
    std::int64_t calls = 0;
    Micros cost = 0;
    Tokens tokens;

    bool operator==(const Amount&) const = default;

    void add(const Amount& other) {
        calls += other.calls;
        cost += other.cost;
        tokens.add(other.tokens);
    }
};

// Copies of a call differ when one was written before its reply had ended.
inline Tokens highest(const Tokens& one, const Tokens& other) {
    return {std::max(one.input, other.input), std::max(one.output, other.output),
            std::max(one.cache_write, other.cache_write),
            std::max(one.cache_write_hour, other.cache_write_hour),
            std::max(one.cache_read, other.cache_read)};
}

struct Account {
    Name project = 0;
    Name squad = 0;
    Name agent = 0;
    Name backend = 0;
    Name model = 0;

    auto operator<=>(const Account&) const = default;
};

// Each reads the columns from `first` on, in the schema's order.
Tokens read_tokens(const Query& row, int first);
Amount read_amount(const Query& row, int first);
Account read_account(const Query& row, int first);

// The same on every machine and in every release, because the ledger keeps it.
std::int64_t hash_of(std::string_view bytes, std::int64_t seed = 0);

class Store {
public:
    static fs::path folder_in(const fs::path& state) { return state / "ledger"; }
    static bool exists(const fs::path& state);

    // With an empty path, it is an empty ledger in memory.
    explicit Store(const fs::path& state);

    Database database;

    Name name(std::string_view text);  // It adds one that is new, so it needs a write transaction.
    std::optional<Name> find(std::string_view text);
    const std::string& text(Name name);

    std::int64_t fact(std::string_view name);  // 0 if it was never set.
    void set_fact(std::string_view name, std::int64_t value);

private:
    std::int64_t format();

    std::map<std::string, Name, std::less<>> names_{{"", 0}};
    std::unordered_map<Name, std::string> texts_{{0, ""}};
};

}  // namespace squads::ledger
