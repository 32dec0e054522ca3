// The Model Context Protocol, for a server that has only tools. It keeps no state between lines,
// so the runner can answer many agents with it, and a client need not begin with `initialize`.
#pragma once

#include <functional>
#include <squads/host.hpp>

namespace squads::mcp {

inline constexpr size_t max_frame_bytes = size_t{8} << 20;

struct Tool {
    std::string name;
    std::string description;
    Json input_schema;
    Json annotations;
    SQUADS_FIELDS(name, description, input_schema, annotations)
};

struct Server {
    std::string instructions;
    const std::vector<Tool>& tools;
    // The arguments fit the tool's schema. What it throws is the tool's error, which a model reads.
    std::function<std::string(const std::string& tool, const Json& arguments)> call;
};

// The line to send back, without its line feed; empty if none is due.
std::string answer(const Server& server, std::string_view line);

}  // namespace squads::mcp
