// One database, SQLite or PostgreSQL, behind the little SQL that the two have in common.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <squads/operation.hpp>
#include <squads/support/files.hpp>

namespace squads::triggers {

// Two codes of errors: the database cannot be used; one condition cannot.
inline constexpr const char* database_error = "database";
inline constexpr const char* condition_error = "bad_condition";

inline constexpr int store_format = 1;
inline constexpr std::chrono::seconds condition_limit{1};
inline constexpr std::chrono::seconds database_limit{3};

struct Verdict {
    bool holds = false;
    std::string error;
};

class Connection {
public:
    virtual ~Connection() = default;

    // One of our own statements, with $1, $2 and so on. Null comes back as empty text.
    virtual std::vector<Row> query(const std::string& sql, const Row& values = {}) = 0;

    // Whether the first column of any row of a user's statement is true, or a number other than
    // 0. The statement can change nothing, and is stopped at the limit.
    virtual bool holds(const std::string& condition) = 0;

    // The same for many. One that fails spares the others.
    virtual std::vector<Verdict> judge(std::span<const std::string> conditions);

    virtual std::string describe() const = 0;  // Never with a password.
};

inline std::vector<Verdict> Connection::judge(std::span<const std::string> conditions) {
    std::vector<Verdict> verdicts;
    for (const std::string& condition : conditions) {
        try {
            verdicts.push_back({holds(condition)});
        } catch (const Error& error) {
            if (error.problem().code == database_error) {
                throw;
            }
            verdicts.push_back({.error = error.what()});
        }
    }
    return verdicts;
}

// Each makes our tables if they are missing. `project` chooses the rows of latest_metrics.
std::unique_ptr<Connection> open_sqlite(const fs::path& file);
std::unique_ptr<Connection> open_postgres(const std::string& url, const std::string& project);

inline constexpr const char* tables_sql =
#include "tables.sql.inc"
    ;

inline Error too_slow() {
    return invalid(condition_error, "the condition was stopped after " +
                                        std::to_string(condition_limit.count()) + " s");
}

}  // namespace squads::triggers
