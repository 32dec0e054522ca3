// Messages as the bridge's HTTP API spells them, for its server and its client.
#pragma once

#include <squads/conversations.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/node.hpp>

namespace squads::conversations {

// Nothing for empty text.
inline std::optional<Importance> importance_named(std::string_view name) {
    const auto importance = enum_named<Importance>(fold_case(trim(name)));
    if (!importance && !trim(name).empty()) {
        throw invalid("bad_value", "the importance cannot be '" + clip(name, 40) + "'",
                      "It is low, normal or high.");
    }
    return importance;
}

inline Json row_of(const Message& message) {
    Json row;
    row["id"] = message.id;
    row["session_id"] = message.session;
    row["working_dir"] = message.folder;
    row["squad"] = message.squad;
    row["agent"] = message.agent;
    row["role"] = message.role;
    row["type"] = message.type;
    row["importance"] = message.importance;
    row["created_at"] = format_iso_time(message.at);
    row["content"] = message.content;
    row["rank"] = message.rank;
    return row;
}

// What a row lacks is looked for in `metadata`.
inline Message message_in(Node row, Node metadata) {
    const auto text = [&](std::string_view key, const std::string& otherwise = {}) {
        const std::string& given = (row[key].exists() ? row : metadata)[key].text();
        return given.empty() ? otherwise : given;
    };
    if (!row["content"].json().is_string()) {
        throw invalid("bad_message", "a message has no text as its 'content'");
    }
    Message message;
    message.session = text("session_id");
    message.folder = text("working_dir");
    message.squad = text("squad");
    message.agent = text("agent");
    message.role = fold_case(trim(text("role", "user")));
    message.type = text("message_type", text("type", "message"));
    message.importance = importance_named(text("importance"));
    message.at = parse_iso_time(text("created_at")).value_or(now_ms());
    message.content = row["content"].text();
    return message;
}

}  // namespace squads::conversations
