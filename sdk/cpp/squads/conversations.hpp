// What was said to and by assistants, as other plugins see it.
#pragma once

#include <squads/json.hpp>

namespace squads::conversations {

enum class Importance { Low, Normal, High };
SQUADS_ENUM(Importance, "low", "normal", "high")

struct Message {
    std::int64_t id = 0;
    std::string session;
    std::string folder;  // Where it was said. Once stored, that folder's project.
    std::string squad;
    std::string agent;
    std::string role;
    std::string type = "message";
    std::optional<Importance> importance;  // Guessed, if it is not given.
    std::int64_t at = 0;                   // Milliseconds since 1970.
    std::string content;
    std::string snippet;  // These two are only in what a search finds.
    double rank = 0;
    SQUADS_FIELDS(id, session, folder, squad, agent, role, type, importance, at, content, snippet,
                  rank)
};

// The request of "conversations.capture", whose data is how many were new.
struct Capture {
    std::vector<Message> messages;
    SQUADS_FIELDS(messages)
};

// The request of "conversations.find", whose data is a list of Messages: the best first, or without
// `text` the newest. Whatever is left empty admits all.
struct Filter {
    std::string text;
    std::string project;
    std::string session;  // Its beginning.
    std::string role;
    std::string type;
    std::optional<Importance> importance;
    std::int64_t since = 0;
    size_t limit = 10;
    SQUADS_FIELDS(text, project, session, role, type, importance, since, limit)
};

}  // namespace squads::conversations
