// Lets tests call the operations that have no command: `squads call OPERATION JSON`.
#include <squads/plugin.hpp>

namespace {

struct Request {
    std::string operation;
    std::string request = "{}";
    SQUADS_FIELDS(operation, request)
};

squads::Reply call(const squads::Host& host, const Request& request) {
    return host.call(request.operation, squads::Json::parse(request.request));
}

}  // namespace

SQUADS_PLUGIN(plugin, "caller", "feature", "1.0.0", "Calls any operation") {
    plugin.operation({.name = "caller.call",
                      .command = "call",
                      .arguments = {{.name = "operation"}, {.name = "request"}}},
                     call);
}
