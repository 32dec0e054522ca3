// A conversation in a form that is no provider's, and the wire formats that it is put into.
#pragma once

#include <squads/support/http.hpp>
#include <squads/support/node.hpp>

#include "settings.hpp"

namespace squads::api {

struct ToolUse {
    std::string id;
    std::string name;
    std::string arguments;  // JSON, as the model wrote it.
    std::string result;
    bool failed = false;
    SQUADS_FIELDS(id, name, arguments, result, failed)

    Json input() const {
        Json parsed = parse_json_if_any(arguments);
        return parsed.is_object() ? parsed : Json::object();
    }
};

struct Message {
    bool from_model = false;
    std::string text;
    std::vector<ToolUse> uses;
    // The reply in its dialect's own form, where that has signed thinking which must be sent back.
    Json native = Json::array();
    size_t thought_characters = 0;
    SQUADS_FIELDS(from_model, text, uses, native)
};

struct Question {
    std::string system;
    std::vector<Message> messages;
    Json tools;  // Each has a name, a description and parameters.
    bool may_use_tools = true;
};

enum class Ending { Missing, Complete, Cut, Refused, ContextFull, Garbled };

// One reply, as far as it has arrived.
struct Completion {
    Message message{.from_model = true};
    Ending ending = Ending::Missing;
    std::string reason;  // The provider's word for the ending.
    std::string model;
    std::optional<Tokens> tokens;
    bool thought = false;
    Json error;  // Sent in the middle of the stream.

    void end(const std::string& word, const std::map<std::string, Ending>& unusual) {
        if (!word.empty()) {
            const auto found = unusual.find(word);
            ending = found == unusual.end() ? Ending::Complete : found->second;
            reason = word;
        }
    }
};

struct Dialect {
    http::Request (*request)(const Settings& settings, const Question& question);
    http::Request (*list_models)(const Settings& settings);
    void (*read)(Node event, Completion& completion);
};

extern const Dialect messages_dialect;
extern const Dialect chat_dialect;
extern const Dialect responses_dialect;
extern const Dialect gemini_dialect;

// For providers whose count of a prompt includes what was cached.
inline Tokens tokens_within(std::int64_t prompt, std::int64_t read, std::int64_t written,
                            std::int64_t output) {
    return {.input = std::max<std::int64_t>(prompt - read - written, 0),
            .output = output,
            .cache_write = written,
            .cache_read = read};
}

}  // namespace squads::api
