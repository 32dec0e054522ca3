// What the tools say. A model reads it, so it is plain text, and of bounded length.
#pragma once

#include <squads/host.hpp>
#include <squads/orders.hpp>
#include <squads/report.hpp>

namespace squads::mcp {

// What the command would have printed. A reply that has failed is thrown.
std::string text_of(const Reply& reply);

std::string describe_heading(const RunReport& run);
std::string describe_board(const RunReport& run);
std::string describe_task(const Host& host, const RunReport& run, const std::string& name);

// The last `most` of them.
std::string describe_messages(const std::vector<Message>& messages, size_t most);

}  // namespace squads::mcp
