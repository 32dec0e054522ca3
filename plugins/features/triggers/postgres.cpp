// The store on PostgreSQL. libpq is loaded on first use, and is driven without blocking, since
// its own timeouts do not cover a server that stops answering.
#include <dlfcn.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <cstring>

#include "connection.hpp"

namespace squads::triggers {
namespace {

constexpr const char* postgres_sql =
#include "postgres.sql.inc"
    ;

void* find_in_libpq(const char* name) {
    static void* const library = ::dlopen("libpq.so.5", RTLD_LAZY);
    void* const function = library == nullptr ? nullptr : ::dlsym(library, name);
    if (function == nullptr) {
        throw failed(database_error, "PostgreSQL needs libpq.so.5, which cannot be loaded",
                     "Install it (libpq5 on Debian), or make SQUADS_DATABASE_URL empty.");
    }
    return function;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LIBPQ(name) reinterpret_cast<decltype(&name)>(find_in_libpq(#name))

class Postgres final : public Connection {
public:
    Postgres(const std::string& url, const std::string& project) {
        connect(url);
        // The server gives up just after we do, or each tick would leave it a waiting process.
        query(
            "SELECT set_config('squads.project', $1, false), "
            "set_config('statement_timeout', $2, false), "
            "set_config('search_path', 'squads_triggers, ' || "
            "coalesce(nullif(current_setting('search_path'), ''), 'public'), false)",
            {project, fmt::format("{}s", database_limit.count() + 1)});
        if (!has_tables()) {
            // Not a transaction's lock: only a new one is sure to see what its last holder made.
            query("SELECT pg_advisory_lock(hashtext('squads_triggers'))", {});
            if (!has_tables()) {
                rows_of(script(fmt::format("CREATE SCHEMA IF NOT EXISTS squads_triggers; {}{}",
                                           tables_sql, postgres_sql)));
            }
            query("SELECT pg_advisory_unlock_all()", {});
        }
    }

    std::vector<Row> query(const std::string& sql, const Row& values) override {
        std::vector<const char*> texts;
        for (const std::string& value : values) {
            texts.push_back(value.c_str());
        }
        return rows_of(finish(LIBPQ(PQsendQueryParams)(handle_.get(), sql.c_str(),
                                                       static_cast<int>(texts.size()), nullptr,
                                                       texts.data(), nullptr, nullptr, 0)));
    }

    bool holds(const std::string& condition) override {
        const Answer answer = ask({&condition, 1});
        if (answer.error.empty()) {
            return answer.rows.at(0).at(0) == "t";
        }
        if (answer.state == "57014") {  // query_canceled
            throw too_slow();
        }
        if (answer.state == "42P11") {  // invalid_cursor_definition
            throw invalid(condition_error, "a condition can only be a SELECT, in one statement");
        }
        throw invalid(condition_error, "the condition fails: " + clip(answer.error, 300));
    }

    // A round trip costs more than most conditions do. So they go in batches, and only a batch
    // that fails, or outlasts the limit for one condition, is asked again one at a time.
    std::vector<Verdict> judge(std::span<const std::string> conditions) override {
        constexpr size_t batch_size = 100;
        std::vector<Verdict> verdicts;
        while (!conditions.empty()) {
            const auto batch = conditions.first(std::min(batch_size, conditions.size()));
            conditions = conditions.subspan(batch.size());
            const Answer answer = batch.size() > 1 ? ask(batch) : Answer();
            if (!answer.error.empty() || answer.rows.size() != batch.size()) {
                std::ranges::move(Connection::judge(batch), std::back_inserter(verdicts));
                continue;
            }
            for (const Row& row : answer.rows) {
                verdicts.push_back({row.at(0) == "t"});
            }
        }
        return verdicts;
    }

    std::string describe() const override {
        const auto text = [&](char* (*field)(const PGconn*)) {
            const char* value = field(handle_.get());
            return value == nullptr ? "" : value;
        };
        return fmt::format("PostgreSQL, {}:{}/{}", text(LIBPQ(PQhost)), text(LIBPQ(PQport)),
                           text(LIBPQ(PQdb)));
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Answer {
        std::vector<Row> rows;
        std::string error;
        std::string state;  // SQLSTATE
    };

    Answer ask(std::span<const std::string> conditions) {
        Row literals;
        for (const std::string& condition : conditions) {
            const std::unique_ptr<char, void (*)(void*)> literal(
                LIBPQ(PQescapeLiteral)(handle_.get(), condition.data(), condition.size()),
                LIBPQ(PQfreemem));
            expect(literal != nullptr);
            literals.emplace_back(literal.get());
        }
        Answer answer = script(
            fmt::format("BEGIN READ ONLY; SET LOCAL statement_timeout = '{}s'; "
                        "SELECT squads_triggers.condition_holds(statement) FROM unnest(ARRAY[{}]) "
                        "WITH ORDINALITY AS given (statement, place) ORDER BY place; ROLLBACK",
                        condition_limit.count(), fmt::join(literals, ", ")));
        if (!answer.error.empty()) {
            rows_of(script("ROLLBACK"));
        }
        return answer;
    }

    // libpq's own complaint would quote the URL. And it reads what follows a bare '@' or '/' in a
    // password as the host, port or database, all of which errors name.
    static bool is_well_formed(const std::string& url) {
        const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
            LIBPQ(PQconninfoParse)(url.c_str(), nullptr), LIBPQ(PQconninfoFree));
        if (!parsed || url.find("://") == url.npos) {
            return parsed != nullptr;
        }
        for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
            const std::string_view key = option->keyword;
            if ((key == "host" || key == "port" || key == "dbname") && option->val != nullptr &&
                std::strchr(option->val, '@') != nullptr) {
                return false;
            }
        }
        return true;
    }

    void connect(const std::string& url) {
        if (!is_well_formed(url)) {
            throw invalid(database_error, "the database's URL is malformed",
                          "Set SQUADS_DATABASE_URL to postgresql://USER:PASSWORD@HOST:PORT/NAME. "
                          "In the password, write @ as %40, / as %2F and % as %25.");
        }
        const char* const keys[] = {"dbname", "fallback_application_name", "client_encoding",
                                    nullptr};
        const char* const values[] = {url.c_str(), "squads", "UTF8", nullptr};
        deadline_ = Clock::now() + database_limit;
        handle_.reset(LIBPQ(PQconnectStartParams)(keys, values, 1));
        expect(LIBPQ(PQstatus)(handle_.get()) != CONNECTION_BAD);
        LIBPQ(PQsetNoticeProcessor)(handle_.get(), [](void*, const char*) {}, nullptr);
        for (auto status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;) {
            wait_for(status == PGRES_POLLING_READING ? POLLIN : POLLOUT);
            status = LIBPQ(PQconnectPoll)(handle_.get());
            expect(status != PGRES_POLLING_FAILED);
        }
        expect(LIBPQ(PQsetnonblocking)(handle_.get(), 1) == 0);
    }

    bool has_tables() {
        return !query("SELECT to_regclass('squads_triggers.trigger_format')", {})[0][0].empty();
    }

    Answer script(const std::string& sql) {
        return finish(LIBPQ(PQsendQuery)(handle_.get(), sql.c_str()));
    }

    Answer finish(int sent) {
        expect(sent == 1);
        deadline_ = Clock::now() + database_limit;
        while (const int unsent = LIBPQ(PQflush)(handle_.get())) {
            expect(unsent == 1);
            receive(POLLIN | POLLOUT);
        }
        for (Answer answer;;) {
            while (LIBPQ(PQisBusy)(handle_.get()) != 0) {
                receive(POLLIN);
            }
            const std::unique_ptr<PGresult, void (*)(PGresult*)> result(
                LIBPQ(PQgetResult)(handle_.get()), LIBPQ(PQclear));
            if (!result) {
                return answer;
            }
            add_to(answer, result.get());
        }
    }

    static void add_to(Answer& answer, const PGresult* result) {
        if (LIBPQ(PQresultStatus)(result) == PGRES_FATAL_ERROR) {
            const char* cause = LIBPQ(PQresultErrorField)(result, PG_DIAG_MESSAGE_PRIMARY);
            const char* state = LIBPQ(PQresultErrorField)(result, PG_DIAG_SQLSTATE);
            answer.error = cause == nullptr ? "the connection was lost" : cause;
            answer.state = state == nullptr ? "" : state;
        }
        const auto value_at = LIBPQ(PQgetvalue);
        const int columns = LIBPQ(PQnfields)(result);
        for (int row = 0, rows = LIBPQ(PQntuples)(result); row < rows; ++row) {
            answer.rows.emplace_back();
            for (int column = 0; column < columns; ++column) {
                answer.rows.back().emplace_back(value_at(result, row, column));
            }
        }
    }

    std::vector<Row> rows_of(Answer answer) const {
        if (!answer.error.empty()) {
            fail(answer.error);
        }
        return std::move(answer.rows);
    }

    void receive(short events) {
        wait_for(events);
        expect(LIBPQ(PQconsumeInput)(handle_.get()) == 1);
    }

    void wait_for(short events) const {
        pollfd socket{LIBPQ(PQsocket)(handle_.get()), events, 0};
        for (int ready = 0; ready <= 0;) {
            const auto left =
                std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
            if (left <= 0) {
                fail(fmt::format("no answer in {} s", database_limit.count()));
            }
            ready = ::poll(&socket, 1, static_cast<int>(left));
        }
    }

    void expect(bool worked) const {
        if (!worked) {
            fail(first_line(LIBPQ(PQerrorMessage)(handle_.get())));
        }
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw failed(database_error, fmt::format("cannot use {}: {}", describe(), cause),
                     "Check the server. With SQUADS_DATABASE_URL empty, the store is embedded.");
    }

    std::unique_ptr<PGconn, void (*)(PGconn*)> handle_{nullptr, LIBPQ(PQfinish)};
    Clock::time_point deadline_;
};

}  // namespace

std::unique_ptr<Connection> open_postgres(const std::string& url, const std::string& project) {
    return std::make_unique<Postgres>(url, project);
}

}  // namespace squads::triggers
