// The tools of each kind of client. Their names, descriptions and schemas are in data/.
#pragma once

#include <squads/orders.hpp>

#include "protocol.hpp"

namespace squads::mcp {

// Both servers are valid for as long as their arguments are.
Server user_server(const Host& host);
Server agent_server(const Host& host, const DeskRequest& desk);

// For `squads mcp` started by one of our agents, without its socket.
Server empty_server();

// The tools of that file, and after them those for memory, which every client has.
std::vector<Tool> with_memory_tools(std::string_view definitions);
std::string search_memory(const Host& host, const Json& arguments);
std::string learn(const Host& host, const Json& arguments);

}  // namespace squads::mcp
