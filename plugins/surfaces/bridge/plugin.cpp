#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/threads.hpp>

#include "routes.hpp"

namespace squads::bridge {
namespace {

struct ServeRequest {
    std::int64_t port = 8088;
    SQUADS_FIELDS(port)
};

// Between the reply that prints its address and the call that serves it.
std::optional<web::Server> listening;

std::string required_token() {
    std::string token(trim(environment("SQUADS_BRIDGE_TOKEN")));
    if (token.empty()) {
        throw invalid("no_token", "the bridge does not start without SQUADS_BRIDGE_TOKEN",
                      "Set it to a long random text, or let `squads stack up` start the bridge.");
    }
    return token;
}

Reply open_bridge(const Host&, const ServeRequest& request) {
    required_token();
    if (request.port > UINT16_MAX) {
        throw invalid("usage", "a port is at most 65535");
    }
    listening.emplace(static_cast<int>(request.port), 1);
    const std::string url = fmt::format("http://127.0.0.1:{}", listening->port());
    return {.data = {{"url", url}, {"port", listening->port()}},
            .view = {view::text(url), view::note("Ctrl-C closes the bridge.")},
            .then = Call{"bridge.attend"}};
}

Reply attend(const Host& host, const Nothing&) {
    if (!listening) {
        throw invalid("usage", "no bridge has been opened");
    }
    const std::string token = required_token();
    listening->serve("Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
                     [&](web::Connection& connection) {
                         with_own_host(host, [&](const Host& own, Row& warnings) {
                             connection.serve([&](const web::Request& request) {
                                 warnings.clear();
                                 return answer(own, token, request, connection);
                             });
                         });
                     });
    return {};
}

}  // namespace
}  // namespace squads::bridge

SQUADS_PLUGIN(plugin, "bridge", "surface", SQUADS_VERSION,
              "Receives assistants' telemetry and conversations over HTTP") {
    plugin.operation(
        {"bridge.serve",
         "",
         "bridge serve",
         "Activity",
         "Receive assistants' telemetry and conversations on this machine",
         "squads bridge serve --port 8088",
         {{"port", "--port", squads::ArgumentType::Count, "N", "Usually 8088; 0 is any"}}},
        squads::bridge::open_bridge);
    plugin.operation({"bridge.attend"}, squads::bridge::attend);
}
