// SQLite, with RAII and errors that name the file.
#pragma once

#include <squads/support/files.hpp>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace squads {

class Database;

// One use of a prepared statement.
class Query {
public:
    Query(Database& database, sqlite3_stmt* statement)
        : database_(database), statement_(statement) {}
    Query(Query&& other) noexcept
        : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)) {}
    Query& operator=(Query&&) = delete;
    ~Query();

    // Moves to the next row, if there is one.
    bool next();

    bool is_null(int column) const;
    std::int64_t integer(int column) const;
    std::string text(int column) const { return std::string(bytes(column)); }
    std::string_view bytes(int column) const;  // Valid until next().

    template <NamedEnum T>
    T named(int column) const {
        return Json(text(column)).get<T>();
    }

    void bind(int position, std::int64_t value);
    void bind(int position, std::string_view value);

    template <NamedEnum T>
    void bind(int position, T value) {
        bind(position, name_of(value));
    }

    template <class T>
    void bind(int position, const std::optional<T>& value) {
        if (value) {
            bind(position, *value);
        }
    }

private:
    Database& database_;
    sqlite3_stmt* statement_;
};

class Database {
public:
    explicit Database(fs::path path);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    void execute_script(const std::string& statements);

    // `sql` must be a literal: its prepared statement is kept under its address.
    template <class... Values>
    Query query(const char* sql, const Values&... values) {
        Query query(*this, prepare(sql));
        [[maybe_unused]] int position = 0;
        (query.bind(++position, values), ...);
        return query;
    }

    template <class... Values>
    void execute(const char* sql, const Values&... values) {
        query(sql, values...).next();
    }

    std::int64_t last_row() const;
    [[noreturn]] void fail() const;

private:
    sqlite3_stmt* prepare(const char* sql);

    fs::path path_;
    sqlite3* handle_ = nullptr;
    std::unordered_map<const char*, sqlite3_stmt*> statements_;
};

// Rolled back unless committed.
class Transaction {
public:
    enum class Mode { Read, Write };

    Transaction(Database& database, Mode mode);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    Database& database_;
    bool open_ = true;
};

}  // namespace squads
