#include "protocol.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "schema.hpp"

namespace squads::mcp {
namespace {

// Newest first.
constexpr std::array versions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

constexpr int max_depth = 64;
constexpr size_t max_batch = 100;

enum class Code {
    Parse = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParams = -32602
};

class Refusal : public std::runtime_error {
public:
    Refusal(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

    Json response(const Json& id) const {
        return {{"jsonrpc", "2.0"},
                {"id", id},
                {"error", {{"code", static_cast<int>(code_)}, {"message", what()}}}};
    }

private:
    Code code_;
};

Json parse_frame(std::string_view line) {
    if (line.size() > max_frame_bytes) {
        throw Refusal(Code::InvalidRequest,
                      "the line is longer than the limit of " + format_bytes(max_frame_bytes));
    }
    if (const size_t at = find_invalid_utf8(line); at != std::string::npos) {
        throw Refusal(Code::Parse, fmt::format("the line is not UTF-8, at byte {}", at + 1));
    }
    // The parser would take it for the end of the line.
    if (const size_t at = line.find('\0'); at != std::string::npos) {
        throw Refusal(Code::Parse, fmt::format("the line is not JSON, at byte {}", at + 1));
    }
    try {
        return Json::parse(line, [](int depth, Json::parse_event_t, Json&) {
            if (depth > max_depth) {
                throw Refusal(Code::InvalidRequest,
                              fmt::format("the line is nested more than {} deep", max_depth));
            }
            return true;
        });
    } catch (const Json::parse_error& error) {
        throw Refusal(Code::Parse, fmt::format("the line is not JSON, at byte {}", error.byte));
    } catch (const Json::out_of_range&) {
        throw Refusal(Code::Parse, "the line has a number that is too large");
    }
}

std::string text_parameter(const Json& params, const char* name) {
    if (!params.contains(name) || !params[name].is_string()) {
        throw Refusal(Code::InvalidParams, fmt::format("params.{} must be a string", name));
    }
    return params[name];
}

Json initialize(const Server& server, const Json& params) {
    const std::string wanted = text_parameter(params, "protocolVersion");
    return {{"protocolVersion", std::ranges::count(versions, wanted) > 0 ? wanted : versions[0]},
            {"capabilities", {{"tools", Json::object()}}},
            {"serverInfo", {{"name", "squads"}, {"version", SQUADS_VERSION}}},
            {"instructions", server.instructions}};
}

const Tool& tool_named(const Server& server, const std::string& name) {
    Row names;
    for (const Tool& tool : server.tools) {
        if (tool.name == name) {
            return tool;
        }
        names.push_back(tool.name);
    }
    const std::string shown = clip(name, 100);
    throw Refusal(Code::InvalidParams,
                  fmt::format("there is no tool '{}'. {}", shown,
                              names.empty() ? server.instructions : suggest(shown, names)));
}

Json tool_result(const std::string& text, bool is_error) {
    return {{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", is_error}};
}

Json call_tool(const Server& server, const Json& params) {
    const Tool& tool = tool_named(server, text_parameter(params, "name"));
    const Json arguments = params.value("arguments", Json());
    if (!arguments.is_null() && !arguments.is_object()) {
        throw Refusal(Code::InvalidParams, "params.arguments must be an object");
    }
    try {
        const Json fitted =
            fit_to(tool.input_schema, arguments.is_null() ? Json::object() : arguments);
        return tool_result(server.call(tool.name, fitted), false);
    } catch (...) {
        const Problem problem = current_error().problem();
        return tool_result(problem.message + (problem.hint.empty() ? "" : "\n" + problem.hint),
                           true);
    }
}

Json result_of(const Server& server, const std::string& method, const Json& params) {
    if (method == "initialize") {
        return initialize(server, params);
    }
    if (method == "ping") {
        return Json::object();
    }
    if (method == "tools/list") {
        if (!params.value("cursor", Json()).is_null()) {
            throw Refusal(Code::InvalidParams, "the tools are on one page, so no cursor is valid");
        }
        return {{"tools", server.tools}};
    }
    if (method == "tools/call") {
        return call_tool(server, params);
    }
    throw Refusal(Code::UnknownMethod, fmt::format("there is no method '{}'", clip(method, 100)));
}

Json id_of(const Json& message) {
    const bool usable =
        message.contains("id") && (message["id"].is_string() || message["id"].is_number_integer());
    return usable ? message["id"] : Json();
}

void require_request(const Json& message) {
    if (!message.is_object() || message.value("jsonrpc", Json()) != "2.0") {
        throw Refusal(Code::InvalidRequest, R"(a message must be an object with "jsonrpc": "2.0")");
    }
    if (!message.value("method", Json()).is_string()) {
        throw Refusal(Code::InvalidRequest, "method must be a string");
    }
    if (message.contains("id") && id_of(message).is_null()) {
        throw Refusal(Code::InvalidRequest, "id must be a string or a whole number");
    }
}

// Null for a notification, and for a response: answering one could go on for ever.
Json respond(const Server& server, const Json& message, bool in_batch) {
    if (!message.contains("method") && (message.contains("result") || message.contains("error"))) {
        return {};
    }
    const Json id = id_of(message);
    try {
        require_request(message);
        if (id.is_null()) {
            return {};
        }
        const std::string method = message["method"];
        if (in_batch && method == "initialize") {
            throw Refusal(Code::InvalidRequest, "initialize cannot be part of a batch");
        }
        const Json params = message.value("params", Json());
        if (!params.is_null() && !params.is_object()) {
            throw Refusal(Code::InvalidParams, "params must be an object");
        }
        const Json result = result_of(server, method, params.is_null() ? Json::object() : params);
        return {{"jsonrpc", "2.0"}, {"id", id}, {"result", result}};
    } catch (const Refusal& refusal) {
        return refusal.response(id);
    }
}

Json respond_to_batch(const Server& server, const Json& batch) {
    if (batch.empty() || batch.size() > max_batch) {
        throw Refusal(Code::InvalidRequest,
                      fmt::format("a batch must hold from 1 to {} messages", max_batch));
    }
    Json responses;
    for (const Json& message : batch) {
        if (Json response = respond(server, message, true); !response.is_null()) {
            responses.push_back(std::move(response));
        }
    }
    return responses;
}

}  // namespace

std::string answer(const Server& server, std::string_view line) {
    if (line.size() <= max_frame_bytes && trim(line).empty()) {
        return {};
    }
    try {
        const Json frame = parse_frame(line);
        const Json response =
            frame.is_array() ? respond_to_batch(server, frame) : respond(server, frame, false);
        return response.is_null() ? "" : to_text(response);
    } catch (const Refusal& refusal) {
        return to_text(refusal.response({}));
    }
}

}  // namespace squads::mcp
