#include <squads/plugin.hpp>
#include <squads/support/processes.hpp>

#include "toolbox.hpp"
#include "transport.hpp"

namespace squads::mcp {
namespace {

struct ServeRequest {
    std::string socket;
    SQUADS_FIELDS(socket)
};

Reply serve(const Host& host, const ServeRequest& request) {
    const std::string socket =
        request.socket.empty() ? environment("SQUADS_SOCKET") : request.socket;
    if (socket.empty()) {
        serve_stdio(enclosing_attempt().empty() ? user_server(host) : empty_server());
    } else {
        pipe_stdio_to(socket);
    }
    return {};
}

Reply serve_desk(const Host& host, const DeskRequest& request) {
    return {.data = answer(agent_server(host, request), request.line)};
}

}  // namespace
}  // namespace squads::mcp

SQUADS_PLUGIN(plugin, "mcp", "surface", SQUADS_VERSION,
              "Offers squads' operations to assistants, as MCP tools") {
    using namespace squads;
    plugin.operation({"mcp.serve",
                      "",
                      "mcp",
                      "Set-up",
                      "Serve squads' tools to an assistant over MCP, on stdin and stdout",
                      "squads mcp",
                      {{"socket", "--socket", ArgumentType::Text, "PATH",
                        "Only pass messages to a running agent's socket"}}},
                     mcp::serve);
    plugin.operation({"mcp.desk"}, mcp::serve_desk);
}
