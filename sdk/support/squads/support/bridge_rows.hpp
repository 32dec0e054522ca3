// Messages as the bridge's HTTP API spells them, for its server and its client.
#pragma once

#include <ctime>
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

// Now for empty text, and UTC unless it ends with an offset.
inline std::int64_t time_named(std::string text) {
    if (text.empty()) {
        return now_ms();
    }
    constexpr size_t date_bytes = 10;
    if (text.find(' ') == date_bytes) {
        text[date_bytes] = 'T';
    }
    const std::optional<std::int64_t> time = parse_iso_time(text);
    const size_t sign = text.find_first_of("+-", date_bytes);
    std::tm zone{};
    if (!time || (sign != text.npos && ::strptime(&text[sign], "%z", &zone) == nullptr)) {
        throw invalid("bad_message", "'created_at' cannot be '" + clip(text, 40) + "'",
                      "It is a time such as 2026-02-03T10:00:00Z.");
    }
    return *time - zone.tm_gmtoff * 1000;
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
    message.at = time_named(text("created_at"));
    message.content = row["content"].text();
    return message;
}

}  // namespace squads::conversations
