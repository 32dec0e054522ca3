// Anthropic's Messages API.
#include <squads/support/text.hpp>

#include "dialect.hpp"

namespace squads::api {
namespace {

http::Request to_anthropic(const Settings& settings, const char* path, std::string body) {
    http::Request request{.url = settings.url + path, .body = std::move(body)};
    request.headers.emplace_back("anthropic-version", "2026-10-21");
    request.credentials = settings.key_variable == "ANTHROPIC_AUTH_TOKEN"
                              ? http::bearer(settings.key)
                              : http::Pairs{{"x-api-key", settings.key}};
    return request;
}

Json text_block(const std::string& text) {
    return {{"type", "text"}, {"text", text}};
}

// The API refuses a blank text block, though it may send one.
Json blocks_of(const Message& message) {
    Json blocks = Json::array();
    for (const Json& block : message.native) {
        if (Node(block)["type"] != "text" || !trim(Node(block)["text"].text()).empty()) {
            blocks.push_back(block);
        }
    }
    if (!blocks.empty()) {
        return blocks;
    }
    if (!trim(message.text).empty()) {
        blocks.push_back(text_block(message.text));
    }
    for (const ToolUse& use : message.uses) {
        blocks.push_back(
            {{"type", "tool_use"}, {"id", use.id}, {"name", use.name}, {"input", use.input()}});
    }
    return blocks;
}

Json turns_of(const Question& question) {
    Json turns = Json::array();
    const auto add = [&](const char* role, const Json& block) {
        if (turns.empty() || turns.back()["role"] != role) {
            turns.push_back({{"role", role}, {"content", Json::array()}});
        }
        turns.back()["content"].push_back(block);
    };
    for (const Message& message : question.messages) {
        for (const Json& block : blocks_of(message)) {
            add(message.from_model ? "assistant" : "user", block);
        }
        for (const ToolUse& use : message.uses) {
            add("user", {{"type", "tool_result"},
                         {"tool_use_id", use.id},
                         {"content", use.result},
                         {"is_error", use.failed}});
        }
    }
    return turns;
}

void set_thinking(const Settings& settings, Json& body) {
    if (settings.reasoning == Reasoning::Budgeted) {
        // The budget is part of max_tokens, and has a floor.
        const std::int64_t budget = std::max<std::int64_t>(settings.reasoning_tokens, 1024);
        body["thinking"] = {{"type", "enabled"}, {"budget_tokens", budget}};
        body["max_tokens"] = settings.max_output_tokens + budget;
    } else if (settings.reasoning != Reasoning::Usual) {
        body["thinking"]["type"] = settings.reasoning == Reasoning::Off ? "disabled" : "adaptive";
    }
    if (!settings.effort.empty()) {
        body["output_config"]["effort"] = settings.effort == "minimal" ? "low" : settings.effort;
    }
}

http::Request messages_request(const Settings& settings, const Question& question) {
    Json body{{"model", settings.model},
              {"max_tokens", settings.max_output_tokens},
              {"stream", true},
              {"system", Json::array({text_block(question.system)})},
              {"messages", turns_of(question)}};
    for (const Json& tool : question.tools) {
        body["tools"].push_back({{"name", tool["name"]},
                                 {"description", tool["description"]},
                                 {"input_schema", tool["parameters"]}});
    }
    if (!question.may_use_tools) {
        body["tool_choice"]["type"] = "none";
    }
    if (settings.cache) {
        body["system"][0]["cache_control"]["type"] = "ephemeral";
        body["messages"].back()["content"].back()["cache_control"]["type"] = "ephemeral";
    }
    set_thinking(settings, body);
    return to_anthropic(settings, "/v1/messages", to_text(body));
}

http::Request anthropic_models(const Settings& settings) {
    return to_anthropic(settings, "/v1/models", "");
}

// Each count is a running total, and a later event leaves out those that have not changed.
void read_counts(Node usage, Completion& completion) {
    if (!usage.exists()) {
        return;
    }
    Tokens tokens = completion.tokens.value_or(Tokens{});
    const auto take = [](Node count, std::int64_t& into) {
        into = count.exists() ? count.count() : into;
    };
    take(usage["input_tokens"], tokens.input);
    take(usage["output_tokens"], tokens.output);
    take(usage["cache_creation_input_tokens"], tokens.cache_write);
    take(usage["cache_creation"]["ephemeral_1h_input_tokens"], tokens.cache_write_hour);
    take(usage["cache_read_input_tokens"], tokens.cache_read);
    completion.tokens = tokens;
}

void start_block(Node block, Completion& completion) {
    Message& message = completion.message;
    message.native.push_back(block.json());
    message.text += block["text"].text();
    completion.thought |= block["type"].text().ends_with("thinking");
    if (block["type"] == "tool_use") {
        message.uses.push_back({block["id"].text(), block["name"].text()});
    }
}

void extend_block(Node delta, Message& message) {
    Json& block = message.native.back();
    for (const char* key : {"text", "thinking", "signature"}) {
        if (delta[key].exists()) {
            block[key] = Node(block)[key].text() + delta[key].text();
        }
    }
    message.text += delta["text"].text();
    message.thought_characters += delta["thinking"].text().size();
    if (!message.uses.empty()) {
        message.uses.back().arguments += delta["partial_json"].text();
    }
}

void stop_block(Message& message) {
    Json& block = message.native.back();
    if (Node(block)["type"] == "tool_use") {
        ToolUse& use = message.uses.back();
        use.arguments = use.arguments.empty() ? to_text(block["input"]) : use.arguments;
        block["input"] = use.input();
    }
}

void read_message_event(Node event, Completion& completion) {
    const Node type = event["type"];
    const bool in_block = !completion.message.native.empty();
    if (type == "message_start") {
        completion.model = event["message"]["model"].text();
        read_counts(event["message"]["usage"], completion);
    } else if (type == "content_block_start" && event["content_block"].json().is_object()) {
        start_block(event["content_block"], completion);
    } else if (type == "content_block_delta" && in_block) {
        extend_block(event["delta"], completion.message);
    } else if (type == "content_block_stop" && in_block) {
        stop_block(completion.message);
    } else if (type == "message_delta") {
        read_counts(event["usage"], completion);
        completion.end(event["delta"]["stop_reason"].text(),
                       {{"max_tokens", Ending::Cut},
                        {"pause_turn", Ending::Cut},
                        {"refusal", Ending::Refused},
                        {"model_context_window_exceeded", Ending::ContextFull},
                        {"schema_enforcement_failed", Ending::Garbled}});
    }
}

}  // namespace

const Dialect messages_dialect{messages_request, anthropic_models, read_message_event};

}  // namespace squads::api
