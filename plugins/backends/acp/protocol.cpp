#include "protocol.hpp"

#include <squads/support/assistants/desk.hpp>

namespace squads::acp::protocol {
namespace {

std::string line(Json message) {
    message["jsonrpc"] = "2.0";
    return to_text(message) + "\n";
}

std::string outcome(Node request, const Json& chosen) {
    return line({{"id", request["id"].json()}, {"result", {{"outcome", chosen}}}});
}

Json as_pairs(Node map) {
    Json pairs = Json::array();
    for (const auto& [name, value] : map.entries()) {
        pairs.push_back({{"name", name}, {"value", value.text()}});
    }
    return pairs;
}

// Null if the agent lacks its transport.
Json server_for(const std::string& name, Node server, Node transports) {
    if (server["command"].exists()) {
        return {{"name", name},
                {"command", server["command"].text()},
                {"args", server["args"].exists() ? server["args"].json() : Json::array()},
                {"env", as_pairs(server["env"])}};
    }
    const char* transport = server["type"] == "sse" ? "sse" : "http";
    if (!transports[transport].is_true()) {
        return nullptr;
    }
    return {{"type", transport},
            {"name", name},
            {"url", server["url"].text()},
            {"headers", as_pairs(server["headers"])}};
}

std::optional<Node> option_for(Node opened, std::string_view category) {
    for (const auto& [position, option] : opened["configOptions"].entries()) {
        if (option["category"] == category) {
            return option;
        }
    }
    return std::nullopt;
}

Request set_option(const std::string& session, Node option, const std::string& value) {
    return {"session/set_config_option",
            {{"sessionId", session}, {"configId", option["id"].text()}, {"value", value}}};
}

}  // namespace

std::string ask(std::int64_t id, const Request& request) {
    return line({{"id", id}, {"method", request.method}, {"params", request.params}});
}

std::string cancel(const std::string& session) {
    return line({{"method", "session/cancel"}, {"params", {{"sessionId", session}}}});
}

std::string refuse(Node id) {
    return line(
        {{"id", id.json()}, {"error", {{"code", -32601}, {"message", "Method not found"}}}});
}

std::string answer_permission(Node request, bool allowed) {
    for (const auto& [position, option] : request["params"]["options"].entries()) {
        if (option["kind"] == (allowed ? "allow_once" : "reject_once")) {
            return outcome(request,
                           {{"outcome", "selected"}, {"optionId", option["optionId"].text()}});
        }
    }
    return withdraw_permission(request);
}

std::string withdraw_permission(Node request) {
    return outcome(request, {{"outcome", "cancelled"}});
}

// We offer neither files nor terminals, so every write is made by the confined process.
Request initialize() {
    return {"initialize",
            {{"protocolVersion", version},
             {"clientCapabilities", Json::object()},
             {"clientInfo", {{"name", "squads"}, {"version", SQUADS_VERSION}}}}};
}

Request open_session(const AttemptSpec& spec, Node capabilities, Row& left_out) {
    Request request{"session/new", {{"cwd", spec.workspace}, {"mcpServers", Json::array()}}};
    const Json servers = servers_at_level(spec);
    for (const auto& [name, settings] : Node(servers).entries()) {
        if (Json server = server_for(name, settings, capabilities["mcpCapabilities"]);
            !server.is_null()) {
            request.params["mcpServers"].push_back(std::move(server));
        } else {
            left_out.push_back(name);
        }
    }
    if (!spec.conversation.empty()) {
        request.method = "session/load";
        request.params["sessionId"] = spec.conversation;
    }
    return request;
}

Request prompt(const std::string& session, std::string_view text) {
    const Json block{{"type", "text"}, {"text", text}};
    return {"session/prompt", {{"sessionId", session}, {"prompt", Json::array({block})}}};
}

std::string current_model(Node opened) {
    const std::optional<Node> option = option_for(opened, "model");
    return option ? (*option)["currentValue"].text() : opened["models"]["currentModelId"].text();
}

std::optional<Request> choose_model(const std::string& session, Node opened,
                                    const std::string& model) {
    if (const std::optional<Node> option = option_for(opened, "model")) {
        return set_option(session, *option, model);
    }
    if (opened["models"].exists()) {
        return Request{"session/set_model", {{"sessionId", session}, {"modelId", model}}};
    }
    return std::nullopt;
}

std::optional<Request> choose_effort(const std::string& session, Node opened,
                                     const std::string& effort) {
    const std::optional<Node> option = option_for(opened, "thought_level");
    if (option && std::ranges::any_of((*option)["options"].entries(), [&](const auto& choice) {
            return choice.second["value"] == effort;
        })) {
        return set_option(session, *option, effort);
    }
    return std::nullopt;
}

}  // namespace squads::acp::protocol
