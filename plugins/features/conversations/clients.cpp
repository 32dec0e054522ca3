// The clients of the bridge and of mem0. They are a plugin of their own, since they load libcurl.
#include <squads/memory.hpp>
#include <squads/plugin.hpp>
#include <squads/support/bridge_rows.hpp>
#include <squads/support/http.hpp>
#include <squads/support/service_settings.hpp>

namespace squads::conversations {
namespace {

using namespace std::chrono_literals;

Reply from_bridge(const Host& host, const Filter& filter) {
    const ServiceSettings settings(host);
    const bool searches = !filter.text.empty();
    http::Pairs fields{
        {"q", filter.text},
        {"project", filter.project},
        {"session", filter.session},
        {"role", filter.role},
        {"importance", filter.importance ? std::string(name_of(*filter.importance)) : ""},
        {"since", std::to_string(filter.since)},
        {"limit", std::to_string(filter.limit)}};
    std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
    http::Request request;
    request.service = "the bridge";
    request.url = settings.url("SQUADS_BRIDGE_URL", searches ? "/api/conversations/search?"
                                                             : "/api/conversations/recent?") +
                  http::form(fields);
    if (const std::string token = settings["SQUADS_BRIDGE_TOKEN"]; !token.empty()) {
        request.credentials = http::bearer(token);
    }
    request.timeout = 2s;
    request.retry.attempts = 1;
    const Json answer = http::fetch_json(request);
    std::vector<Message> messages;
    for (const auto& [index, row] :
         Node(answer)[searches ? "results" : "conversations"].entries()) {
        messages.push_back(message_in(row, row));
    }
    return {.data = messages};
}

// Its data is the number of memories that mem0 has made or changed.
Reply to_mem0(const Host& host, const Capture& excerpt) {
    const ServiceSettings settings(host);
    const Message& first = excerpt.messages.at(0);
    Json body;
    for (const Message& message : excerpt.messages) {
        Json& item = body["messages"].emplace_back();
        item["role"] =
            message.role == "user" || message.role == "assistant" ? message.role : "system";
        item["content"] = message.content;
    }
    body["user_id"] = first.squad.empty() ? memory::general : first.squad;
    if (!first.agent.empty()) {
        body["agent_id"] = first.agent;
    }
    if (!first.session.empty()) {
        body["run_id"] = first.session;
    }
    body["metadata"]["source"] = "squads";
    body["metadata"]["project"] = host.places().project.filename();

    http::Request request;
    request.service = "mem0";
    request.retry.attempts = 1;
    try {
        // Its model takes a while, so a server that hangs is first found out by any quick answer.
        request.url = settings.url("MEM0_API_URL", "/openapi.json");
        request.timeout = 2s;
        http::send(request);

        request.method = "POST";
        request.url = settings.url("MEM0_API_URL", "/memories");
        request.headers = {{"Content-Type", "application/json"}};
        if (const std::string key = settings["MEM0_API_KEY"]; !key.empty()) {
            request.credentials = {{"X-API-Key", key}};
        }
        request.body = to_text(body);
        request.timeout = 120s;
        const Json answer = http::fetch_json(request);
        return {.data = Node(answer)["results"].entries().size()};
    } catch (const Error& error) {
        throw failed(error.problem().code, error.what(),
                     "What mem0 has not taken is sent next time; `--local` makes learnings of it.");
    }
}

}  // namespace
}  // namespace squads::conversations

SQUADS_PLUGIN(plugin, "conversation-clients", "feature", SQUADS_VERSION,
              "Fetches conversations from the bridge, and sends them to mem0") {
    plugin.operation({"conversations.from_bridge"}, squads::conversations::from_bridge);
    plugin.operation({"conversations.to_mem0"}, squads::conversations::to_mem0);
}
