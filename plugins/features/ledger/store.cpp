#include "store.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <squads/support/locked_file.hpp>

namespace squads::ledger {
namespace {

constexpr std::int64_t current_format = 1;

constexpr const char* schema =
#include "schema.sql.inc"
    ;

fs::path file_in(const fs::path& state) {
    return Store::folder_in(state) / "ledger.db";
}

// It names the user's projects, and tells when they work.
fs::path private_file_in(const fs::path& state) {
    for (const fs::path& folder : {state, Store::folder_in(state)}) {
        if (!is_folder(folder)) {
            make_folders(folder.parent_path());
            ::mkdir(folder.c_str(), 0700);
        }
    }
    return file_in(state);
}

}  // namespace

Tokens read_tokens(const Query& row, int first) {
    return {row.integer(first), row.integer(first + 1), row.integer(first + 2),
            row.integer(first + 3), row.integer(first + 4)};
}

Amount read_amount(const Query& row, int first) {
    return {row.integer(first), row.integer(first + 1), read_tokens(row, first + 2)};
}

Account read_account(const Query& row, int first) {
    return {row.integer(first), row.integer(first + 1), row.integer(first + 2),
            row.integer(first + 3), row.integer(first + 4)};
}

std::int64_t hash_of(std::string_view bytes, std::int64_t seed) {
    return static_cast<std::int64_t>(
        XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<XXH64_hash_t>(seed)));
}

bool Store::exists(const fs::path& state) {
    return is_file(file_in(state));
}

Store::Store(const fs::path& state)
    : database(state.empty() ? ":memory:" : private_file_in(state)) {
    if (format() == 0) {
        // SQLite does not wait its turn when two processes switch to WAL at once.
        const Descriptor turn = state.empty() ? Descriptor() : lock_folder(state);
        if (format() == 0) {
            database.execute_script(fmt::format(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE; {} "
                "PRAGMA user_version = {}; COMMIT",
                schema, current_format));
        }
    }
    if (format() != current_format) {
        throw invalid(
            "ledger_too_new",
            fmt::format("{} was written by a later release of squads", file_in(state).string()),
            "Update squads.");
    }
    database.execute_script("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -6144");
}

std::int64_t Store::format() {
    Query row = database.query("PRAGMA user_version");
    row.next();
    return row.integer(0);
}

std::optional<Name> Store::find(std::string_view text) {
    if (const auto known = names_.find(text); known != names_.end()) {
        return known->second;
    }
    Query row = database.query("SELECT id FROM names WHERE text = ?", text);
    return row.next() ? std::optional(names_[std::string(text)] = row.integer(0)) : std::nullopt;
}

Name Store::name(std::string_view text) {
    if (const std::optional<Name> known = find(text)) {
        return *known;
    }
    database.execute("INSERT INTO names (text) VALUES (?)", text);
    return names_[std::string(text)] = database.last_row();
}

const std::string& Store::text(Name name) {
    const auto [known, is_new] = texts_.try_emplace(name);
    if (is_new) {
        Query row = database.query("SELECT text FROM names WHERE id = ?", name);
        known->second = row.next() ? row.text(0) : "";
    }
    return known->second;
}

std::int64_t Store::fact(std::string_view name) {
    Query row = database.query("SELECT value FROM facts WHERE name = ?", name);
    return row.next() ? row.integer(0) : 0;
}

void Store::set_fact(std::string_view name, std::int64_t value) {
    database.execute("REPLACE INTO facts VALUES (?, ?)", name, value);
}

}  // namespace squads::ledger
