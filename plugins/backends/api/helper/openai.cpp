// OpenAI's two APIs. Compatible servers speak Chat Completions, but there OpenAI's own recent
// models refuse tools unless reasoning is off, so for those there is Responses.
#include <fmt/format.h>

#include "dialect.hpp"

namespace squads::api {
namespace {

http::Request to_openai(const Settings& settings, const char* path, std::string body) {
    http::Request request{.url = settings.url + path, .body = std::move(body)};
    request.credentials = http::bearer(settings.key);
    return request;
}

std::string reasoning_effort(const Settings& settings) {
    return settings.reasoning == Reasoning::Off ? "none" : settings.effort;
}

http::Request openai_request(const Settings& settings, const Question& question, const char* path,
                             Json body) {
    body.update({{"model", settings.model}, {"stream", true}});
    if (!question.may_use_tools) {
        body["tool_choice"] = "none";
    }
    return to_openai(settings, path, to_text(body));
}

http::Request openai_models(const Settings& settings) {
    return to_openai(settings, "/models", "");
}

Tokens openai_tokens(Node prompt, Node details, Node output) {
    return tokens_within(prompt.count(), details["cached_tokens"].count(),
                         details["cache_write_tokens"].count(), output.count());
}

Json chat_message(const Message& message) {
    Json turn{{"role", message.from_model ? "assistant" : "user"}, {"content", message.text}};
    for (const ToolUse& use : message.uses) {
        turn["tool_calls"].push_back(
            {{"id", use.id},
             {"type", "function"},
             {"function", {{"name", use.name}, {"arguments", to_text(use.input())}}}});
    }
    for (const Json& piece : message.native) {
        turn["reasoning_content"] = Node(turn)["reasoning_content"].text() + Node(piece).text();
    }
    return turn;
}

http::Request chat_request(const Settings& settings, const Question& question) {
    Json body{{"stream_options", {{"include_usage", true}}}};
    body["messages"].push_back({{"role", "system"}, {"content", question.system}});
    for (const Message& message : question.messages) {
        body["messages"].push_back(chat_message(message));
        for (const ToolUse& use : message.uses) {
            body["messages"].push_back(
                {{"role", "tool"}, {"tool_call_id", use.id}, {"content", use.result}});
        }
    }
    for (const Json& tool : question.tools) {
        body["tools"].push_back({{"type", "function"}, {"function", tool}});
    }
    // OpenAI's models refuse the older name, and some other servers know only that.
    const bool is_openais = provider_of(settings.model) == settings.provider;
    body[is_openais ? "max_completion_tokens" : "max_tokens"] = settings.max_output_tokens;
    if (const std::string effort = reasoning_effort(settings); !effort.empty()) {
        body["reasoning_effort"] = effort;
    }
    return openai_request(settings, question, "/chat/completions", std::move(body));
}

// Some servers give every call the index 0, or none, so a new id begins a new call.
void read_call_delta(Node delta, std::vector<ToolUse>& uses) {
    const std::string& id = delta["id"].text();
    auto position = static_cast<size_t>(delta["index"].count());
    if (!id.empty()) {
        position = std::ranges::find(uses, id, &ToolUse::id) - uses.begin();
    } else if (position >= uses.size() && !uses.empty() && !delta["function"]["name"].exists()) {
        position = uses.size() - 1;
    }
    ToolUse& use = position < uses.size() ? uses[position] : uses.emplace_back(ToolUse{id});
    use.name = use.name.empty() ? delta["function"]["name"].text() : use.name;
    use.arguments += delta["function"]["arguments"].text();
}

void read_chunk(Node chunk, Completion& completion) {
    Message& message = completion.message;
    completion.model = chunk["model"].text().empty() ? completion.model : chunk["model"].text();
    for (const auto& [number, choice] : chunk["choices"].entries()) {
        const Node delta = choice["delta"];
        message.text += delta["content"].text() + delta["refusal"].text();
        // Servers that send reasoning in this field want it back beside the tool calls.
        if (const std::string& thought = delta["reasoning_content"].text(); !thought.empty()) {
            message.native.push_back(thought);
        }
        message.thought_characters +=
            std::max(delta["reasoning_content"].text().size(), delta["reasoning"].text().size());
        for (const auto& [position, call] : delta["tool_calls"].entries()) {
            read_call_delta(call, message.uses);
        }
        if (completion.ending != Ending::Refused) {
            completion.end(
                delta["refusal"].text().empty() ? choice["finish_reason"].text() : "refusal",
                {{"length", Ending::Cut},
                 {"content_filter", Ending::Refused},
                 {"refusal", Ending::Refused}});
        }
    }
    if (const Node usage = chunk["usage"]; usage.exists()) {
        completion.tokens = openai_tokens(usage["prompt_tokens"], usage["prompt_tokens_details"],
                                          usage["completion_tokens"]);
        completion.thought |= usage["completion_tokens_details"]["reasoning_tokens"].count() > 0;
    }
}

void add_items(const Message& message, Json& items) {
    items.insert(items.end(), message.native.begin(), message.native.end());
    if (message.native.empty() && !message.text.empty()) {
        items.push_back(
            {{"role", message.from_model ? "assistant" : "user"}, {"content", message.text}});
    }
    for (const ToolUse& use : message.native.empty() ? message.uses : std::vector<ToolUse>()) {
        items.push_back({{"type", "function_call"},
                         {"call_id", use.id},
                         {"name", use.name},
                         {"arguments", to_text(use.input())}});
    }
    for (const ToolUse& use : message.uses) {
        items.push_back(
            {{"type", "function_call_output"}, {"call_id", use.id}, {"output", use.result}});
    }
}

http::Request responses_request(const Settings& settings, const Question& question) {
    Json body{{"instructions", question.system},
              {"input", Json::array()},
              {"max_output_tokens", settings.max_output_tokens},
              {"store", false},
              {"include", Json::array({"reasoning.encrypted_content"})}};
    for (const Message& message : question.messages) {
        add_items(message, body["input"]);
    }
    for (Json tool : question.tools) {
        tool.update({{"type", "function"}, {"strict", false}});
        body["tools"].push_back(std::move(tool));
    }
    if (settings.cache) {
        body["prompt_cache_key"] = fmt::format("{:x}", std::hash<std::string>()(question.system));
    }
    if (const std::string effort = reasoning_effort(settings); !effort.empty()) {
        body["reasoning"]["effort"] = effort;
    }
    return openai_request(settings, question, "/responses", std::move(body));
}

void read_item(Node item, Completion& completion) {
    Message& message = completion.message;
    message.native.push_back(item.json());
    if (item["type"] == "function_call") {
        message.uses.push_back(
            {item["call_id"].text(), item["name"].text(), item["arguments"].text()});
    }
    for (const auto& [position, part] : item["content"].entries()) {
        const std::string& text = part["text"].text();
        if (part["type"] == "refusal") {
            completion.ending = Ending::Refused;
            completion.reason = part["refusal"].text();
        } else if (item["type"] == "reasoning") {
            message.thought_characters += text.size();
        } else if (!message.text.ends_with(text)) {
            message.text += text;  // It came without deltas.
        }
    }
}

void read_response_event(Node event, Completion& completion) {
    const Node type = event["type"];
    const Node response = event["response"];
    if (type == "response.output_text.delta") {
        completion.message.text += event["delta"].text();
    } else if (type == "response.output_item.done") {
        read_item(event["item"], completion);
    } else if (type == "response.failed") {
        completion.error = response["error"].json();
    } else if (type == "error" && !event["error"].exists()) {
        completion.error = event.json();
    } else if (type == "response.incomplete") {
        completion.reason = response["incomplete_details"]["reason"].text();
        completion.ending = completion.reason == "content_filter" ? Ending::Refused : Ending::Cut;
    } else if (type == "response.completed" && completion.ending == Ending::Missing) {
        completion.ending = Ending::Complete;
    }
    if (const Node usage = response["usage"]; usage.exists()) {
        completion.model = response["model"].text();
        completion.tokens = openai_tokens(usage["input_tokens"], usage["input_tokens_details"],
                                          usage["output_tokens"]);
        completion.thought |= usage["output_tokens_details"]["reasoning_tokens"].count() > 0;
    }
}

}  // namespace

const Dialect chat_dialect{chat_request, openai_models, read_chunk};
const Dialect responses_dialect{responses_request, openai_models, read_response_event};

}  // namespace squads::api
