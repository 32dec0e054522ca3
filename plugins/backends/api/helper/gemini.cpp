// Google's Gemini API. It caches the beginning of a prompt without being asked.
#include <fmt/format.h>

#include "dialect.hpp"

namespace squads::api {
namespace {

http::Request gemini_models(const Settings& settings) {
    http::Request request{.url = settings.url + "/v1beta/models"};
    request.credentials.emplace_back("x-goog-api-key", settings.key);
    return request;
}

Json parts_of(const Message& message) {
    if (!message.native.empty()) {
        return message.native;
    }
    Json parts = Json::array();
    if (!message.text.empty()) {
        parts.push_back({{"text", message.text}});
    }
    for (const ToolUse& use : message.uses) {
        // The API takes this word for a call whose signature is lost.
        parts.push_back({{"functionCall", {{"name", use.name}, {"args", use.input()}}},
                         {"thoughtSignature", "skip_thought_signature_validator"}});
    }
    return parts;
}

// A result has an id only if its call had.
Json results_of(const Message& message) {
    Json parts = Json::array();
    for (const ToolUse& use : message.uses) {
        Json result{{"name", use.name}};
        result["response"][use.failed ? "error" : "output"] = use.result;
        if (std::ranges::any_of(message.native, [&](const Json& part) {
                return Node(part)["functionCall"]["id"] == use.id;
            })) {
            result["id"] = use.id;
        }
        parts.push_back({{"functionResponse", std::move(result)}});
    }
    return parts;
}

Json generation_config(const Settings& settings) {
    Json config{{"maxOutputTokens", settings.max_output_tokens}};
    if (settings.reasoning == Reasoning::Off || settings.reasoning == Reasoning::Budgeted) {
        config["thinkingConfig"]["thinkingBudget"] = settings.reasoning_tokens;
    } else if (!settings.effort.empty()) {
        const std::map<std::string, std::string> levels{
            {"minimal", "MINIMAL"}, {"low", "LOW"}, {"medium", "MEDIUM"}};
        const auto level = levels.find(settings.effort);
        config["thinkingConfig"]["thinkingLevel"] = level == levels.end() ? "HIGH" : level->second;
    }
    return config;
}

http::Request gemini_request(const Settings& settings, const Question& question) {
    Json body{{"generationConfig", generation_config(settings)}};
    body["systemInstruction"]["parts"].push_back({{"text", question.system}});
    for (const Message& message : question.messages) {
        body["contents"].push_back(
            {{"role", message.from_model ? "model" : "user"}, {"parts", parts_of(message)}});
        if (!message.uses.empty()) {
            body["contents"].push_back({{"role", "user"}, {"parts", results_of(message)}});
        }
    }
    for (const Json& tool : question.tools) {
        body["tools"][0]["functionDeclarations"].push_back(
            {{"name", tool["name"]},
             {"description", tool["description"]},
             {"parametersJsonSchema", tool["parameters"]}});
    }
    if (!question.may_use_tools) {
        body["toolConfig"]["functionCallingConfig"]["mode"] = "NONE";
    }
    http::Request request = gemini_models(settings);
    request.url += fmt::format("/{}:streamGenerateContent?alt=sse", http::escape(settings.model));
    request.body = to_text(body);
    return request;
}

void read_part(Node part, Message& message) {
    if (part["thought"].is_true()) {
        message.thought_characters += part["text"].text().size();
        return;
    }
    message.text += part["text"].text();
    if (const Node call = part["functionCall"]; call.exists()) {
        message.uses.push_back({call["id"].text(), call["name"].text(),
                                call["args"].exists() ? to_text(call["args"].json()) : ""});
    }
    if (part.json() != Json{{"text", ""}}) {
        message.native.push_back(part.json());
    }
}

void read_candidates(Node chunk, Completion& completion) {
    completion.model =
        chunk["modelVersion"].exists() ? chunk["modelVersion"].text() : completion.model;
    for (const auto& [number, candidate] : chunk["candidates"].entries()) {
        for (const auto& [position, part] : candidate["content"]["parts"].entries()) {
            read_part(part, completion.message);
        }
        completion.end(candidate["finishReason"].text(),
                       {{"MAX_TOKENS", Ending::Cut},
                        {"CONTINUATION", Ending::Cut},
                        {"SAFETY", Ending::Refused},
                        {"RECITATION", Ending::Refused},
                        {"LANGUAGE", Ending::Refused},
                        {"BLOCKLIST", Ending::Refused},
                        {"PROHIBITED_CONTENT", Ending::Refused},
                        {"SPII", Ending::Refused},
                        {"OTHER", Ending::Garbled},
                        {"MALFORMED_FUNCTION_CALL", Ending::Garbled},
                        {"UNEXPECTED_TOOL_CALL", Ending::Garbled},
                        {"TOO_MANY_TOOL_CALLS", Ending::Garbled}});
    }
    if (const Node blocked = chunk["promptFeedback"]["blockReason"]; blocked.exists()) {
        completion.ending = Ending::Refused;
        completion.reason = blocked.text();
    }
    if (const Node usage = chunk["usageMetadata"]; usage["promptTokenCount"].exists()) {
        const std::int64_t thoughts = usage["thoughtsTokenCount"].count();
        completion.tokens = tokens_within(
            usage["promptTokenCount"].count() + usage["toolUsePromptTokenCount"].count(),
            usage["cachedContentTokenCount"].count(), 0,
            usage["candidatesTokenCount"].count() + thoughts);
        completion.thought |= thoughts > 0;
    }
}

}  // namespace

const Dialect gemini_dialect{gemini_request, gemini_models, read_candidates};

}  // namespace squads::api
