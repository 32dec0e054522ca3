// The bridge's HTTP API, over the ledger's and the conversations' operations.
#pragma once

#include <squads/host.hpp>
#include <squads/support/web_server.hpp>

namespace squads::bridge {

web::Response answer(const Host& host, std::string_view token, const web::Request& request,
                     web::Connection& connection);

}  // namespace squads::bridge
