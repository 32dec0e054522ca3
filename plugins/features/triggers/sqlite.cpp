// The embedded store. It has a handle of its own, since conditions need SQLite's hooks.
#include <fmt/format.h>
#include <sqlite3.h>

#include "connection.hpp"

namespace squads::triggers {
namespace {

constexpr const char* sqlite_sql =
#include "sqlite.sql.inc"
    ;

class Sqlite final : public Connection {
public:
    explicit Sqlite(fs::path file) : file_(std::move(file)) {
        sqlite3* opened = nullptr;
        const int result = sqlite3_open(file_.c_str(), &opened);
        handle_.reset(opened);
        expect(result == SQLITE_OK);
        sqlite3_busy_timeout(opened, std::chrono::milliseconds(database_limit).count());
        if (!has_tables()) {
            script("BEGIN IMMEDIATE");
            script(has_tables() ? "COMMIT" : fmt::format("{}{} COMMIT", tables_sql, sqlite_sql));
        }
    }

    std::vector<Row> query(const std::string& sql, const Row& values) override {
        const Statement statement = prepare(replace_all(sql, "$", "?").c_str());
        expect(statement != nullptr);
        int position = 0;
        for (const std::string& value : values) {
            expect(sqlite3_bind_text(statement.get(), ++position, value.c_str(), -1,
                                     SQLITE_STATIC) == SQLITE_OK);
        }
        std::vector<Row> rows;
        int result = 0;
        while ((result = sqlite3_step(statement.get())) == SQLITE_ROW) {
            Row& row = rows.emplace_back();
            for (int column = 0; column < sqlite3_column_count(statement.get()); ++column) {
                const unsigned char* text = sqlite3_column_text(statement.get(), column);
                row.emplace_back(text == nullptr ? "" : reinterpret_cast<const char*>(text));
            }
        }
        expect(result == SQLITE_DONE);
        return rows;
    }

    bool holds(const std::string& condition) override {
        const Restraint restraint(handle_.get());
        const char* rest = nullptr;
        const Statement statement = prepare(condition.c_str(), &rest);
        if (!statement) {
            refuse();
        }
        if (sqlite3_stmt_readonly(statement.get()) == 0 ||
            sqlite3_column_count(statement.get()) == 0) {
            throw only_select();
        }
        if (prepare(rest) || sqlite3_errcode(handle_.get()) != SQLITE_OK) {
            throw invalid(condition_error, "a condition is one statement");
        }
        int result = 0;
        while ((result = sqlite3_step(statement.get())) == SQLITE_ROW) {
            const int type = sqlite3_column_type(statement.get(), 0);
            if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
                throw invalid(condition_error,
                              "the condition's first column is neither a boolean nor a number");
            }
            if (sqlite3_column_double(statement.get(), 0) != 0) {
                return true;
            }
        }
        if (result != SQLITE_DONE) {
            refuse();
        }
        return false;
    }

    std::string describe() const override { return "SQLite, " + file_.string(); }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
    using Clock = std::chrono::steady_clock;

    // While it lives, statements can only read, and only until its deadline.
    class Restraint {
    public:
        explicit Restraint(sqlite3* handle) : handle_(handle) {
            // No deadline interrupts one call of a function, so its values have to be small.
            usual_length_ = sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 1 << 16);
            sqlite3_set_authorizer(handle, authorize, nullptr);
            sqlite3_progress_handler(handle, 100, is_late, this);
        }
        Restraint(const Restraint&) = delete;
        ~Restraint() {
            sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, usual_length_);
            sqlite3_set_authorizer(handle_, nullptr, nullptr);
            sqlite3_progress_handler(handle_, 0, nullptr, nullptr);
        }

    private:
        static int authorize(void*, int action, const char*, const char*, const char*,
                             const char*) {
            const bool reads = action == SQLITE_SELECT || action == SQLITE_READ ||
                               action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
            return reads ? SQLITE_OK : SQLITE_DENY;
        }

        static int is_late(void* self) {
            return Clock::now() > static_cast<Restraint*>(self)->deadline_ ? 1 : 0;
        }

        sqlite3* handle_;
        int usual_length_;
        Clock::time_point deadline_ = Clock::now() + condition_limit;
    };

    static Error only_select() {
        return invalid(condition_error, "a condition can only be a SELECT");
    }

    Statement prepare(const char* sql, const char** rest = nullptr) {
        sqlite3_stmt* statement = nullptr;
        sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, rest);
        return {statement, sqlite3_finalize};
    }

    bool has_tables() {
        return !query("SELECT 1 FROM sqlite_schema WHERE name = 'trigger_format'", {}).empty();
    }

    void script(const std::string& sql) {
        expect(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
    }

    void expect(bool worked) const {
        if (!worked) {
            throw failed(database_error, fmt::format("cannot use {}: {}", file_.string(),
                                                     sqlite3_errmsg(handle_.get())));
        }
    }

    [[noreturn]] void refuse() const {
        const int code = sqlite3_errcode(handle_.get());
        expect(code != SQLITE_BUSY && code != SQLITE_IOERR && code != SQLITE_CORRUPT);
        if (code == SQLITE_INTERRUPT) {
            throw too_slow();
        }
        if (code == SQLITE_AUTH || code == SQLITE_OK) {
            throw only_select();
        }
        throw invalid(condition_error,
                      "the condition fails: " + clip(sqlite3_errmsg(handle_.get()), 300));
    }

    fs::path file_;
    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

}  // namespace

std::unique_ptr<Connection> open_sqlite(const fs::path& file) {
    return std::make_unique<Sqlite>(file);
}

}  // namespace squads::triggers
