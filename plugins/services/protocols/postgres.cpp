// Logs in and runs a query, without blocking: libpq's own time limit covers only the login.
#include <libpq-fe.h>
#include <poll.h>

#include <squads/service.hpp>
#include <squads/support/text.hpp>

#include "deadline.hpp"
#include "entry.hpp"

namespace squads::services {
namespace {

using Connection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

bool is_ready(const Connection& connection, short events, const Deadline& deadline) {
    pollfd socket{PQsocket(connection.get()), events, 0};
    return !deadline.has_passed() &&
           TEMP_FAILURE_RETRY(::poll(&socket, 1, static_cast<int>(deadline.left_ms()))) > 0;
}

std::string cause(const Connection& connection) {
    return one_line(first_line(PQerrorMessage(connection.get())));
}

// libpq's own words for a bad address quote it, with its password. So they do when a bare '@' or
// '/' in the password makes a part of it the host or the port.
bool is_well_formed(const std::string& address) {
    const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
        PQconninfoParse(address.c_str(), nullptr), PQconninfoFree);
    for (const PQconninfoOption* option = options.get();
         option != nullptr && option->keyword != nullptr; ++option) {
        const std::string_view name = option->keyword;
        const std::string_view value = option->val == nullptr ? "" : option->val;
        // A host that begins with '@' is an abstract socket.
        if ((name == "host" && value.find('@', 1) != std::string_view::npos) ||
            (name == "port" && value.find_first_not_of("0123456789,") != std::string_view::npos)) {
            return false;
        }
    }
    return options != nullptr;
}

service::Verdict query(const Connection& connection, const Deadline& deadline) {
    using enum service::State;
    if (PQsendQuery(connection.get(), "SHOW server_version") == 0) {
        return {Unhealthy, cause(connection)};
    }
    while (PQisBusy(connection.get()) != 0) {
        if (!is_ready(connection, POLLIN, deadline)) {
            return {Silent};
        }
        if (PQconsumeInput(connection.get()) == 0) {
            return {Unhealthy, cause(connection)};
        }
    }
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection.get()),
                                                               PQclear);
    if (PQntuples(result.get()) != 1) {
        return {Unhealthy, cause(connection)};
    }
    return {Healthy, fmt::format("version {}", PQgetvalue(result.get(), 0, 0))};
}

}  // namespace

service::Verdict probe_postgres(const service::Probe& probe, const char*) {
    using enum service::State;
    const Deadline deadline(probe.timeout_ms);
    if (!is_well_formed(probe.address)) {
        return {Unhealthy, "the address is not like postgresql://USER:PASSWORD@HOST:PORT/DATABASE"};
    }

    const Connection connection(PQconnectStart(probe.address.c_str()), PQfinish);
    bool reached = false;
    for (auto next = PGRES_POLLING_WRITING; next != PGRES_POLLING_OK;
         next = PQconnectPoll(connection.get())) {
        const ConnStatusType status = PQstatus(connection.get());
        if (next == PGRES_POLLING_FAILED || status == CONNECTION_BAD) {
            return {reached ? Unhealthy : Stopped, cause(connection)};
        }
        reached |= status != CONNECTION_STARTED && status != CONNECTION_NEEDED;
        if (!is_ready(connection, next == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
            return {Silent};
        }
    }
    return query(connection, deadline);
}

}  // namespace squads::services
