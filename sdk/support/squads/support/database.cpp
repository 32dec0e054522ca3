#include <fmt/format.h>
#include <sqlite3.h>

#include <squads/support/database.hpp>

namespace squads {

Query::~Query() {
    if (statement_ != nullptr) {
        sqlite3_reset(statement_);
        sqlite3_clear_bindings(statement_);
    }
}

bool Query::next() {
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        database_.fail();
    }
    return result == SQLITE_ROW;
}

bool Query::is_null(int column) const {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Query::integer(int column) const {
    return sqlite3_column_int64(statement_, column);
}

std::string_view Query::bytes(int column) const {
    const void* bytes = sqlite3_column_blob(statement_, column);
    return {static_cast<const char*>(bytes),
            static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(int position, std::int64_t value) {
    sqlite3_bind_int64(statement_, position, value);
}

void Query::bind(int position, std::string_view value) {
    if (sqlite3_bind_text64(statement_, position, value.empty() ? "" : value.data(), value.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK) {
        database_.fail();
    }
}

Database::Database(fs::path path) : path_(std::move(path)) {
    // SQLite otherwise takes a lock around each allocation, to keep statistics that nobody reads.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path_.c_str(), &handle_, flags, nullptr) != SQLITE_OK) {
        const int cause = sqlite3_system_errno(handle_);
        sqlite3_close(handle_);
        throw io_error("open", path_, cause);
    }
    sqlite3_busy_timeout(handle_, 60'000);
}

Database::~Database() {
    for (const auto& [sql, statement] : statements_) {
        sqlite3_finalize(statement);
    }
    sqlite3_close(handle_);
}

void Database::execute_script(const std::string& statements) {
    if (sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        fail();
    }
}

std::int64_t Database::last_row() const {
    return sqlite3_last_insert_rowid(handle_);
}

void Database::fail() const {
    const int code = sqlite3_errcode(handle_);
    if (code == SQLITE_FULL) {
        throw io_error("write", path_, ENOSPC);
    }
    if (code == SQLITE_IOERR && sqlite3_system_errno(handle_) != 0) {
        throw io_error("use", path_, sqlite3_system_errno(handle_));
    }
    throw failed("database",
                 fmt::format("cannot use {}: {}", path_.string(), sqlite3_errmsg(handle_)));
}

sqlite3_stmt* Database::prepare(const char* sql) {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr &&
        sqlite3_prepare_v2(handle_, sql, -1, &statement, nullptr) != SQLITE_OK) {
        fail();
    }
    return statement;
}

Transaction::Transaction(Database& database, Mode mode) : database_(database) {
    database.execute(mode == Mode::Read ? "BEGIN" : "BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
    if (open_) {
        try {
            database_.execute("ROLLBACK");
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
            // After a full disk, SQLite has rolled back by itself.
        }
    }
}

void Transaction::commit() {
    database_.execute("COMMIT");
    open_ = false;
}

}  // namespace squads
