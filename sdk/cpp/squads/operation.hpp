// How an operation is declared, and what it returns.
#pragma once

#include <squads/error.hpp>

namespace squads {

enum class ArgumentType {
    Text,
    Words,  // All remaining positional words, joined by spaces.
    Flag,
    Count,   // A whole number, 0 or more.
    Amount,  // A number above 0.
    List     // Texts: its flag may be repeated, or be followed by several.
};
SQUADS_ENUM(ArgumentType, "text", "words", "flag", "count", "amount", "list")

struct Argument {
    std::string name;   // Its key in the request.
    std::string flags;  // "-l,--limit"; empty for a positional argument.
    ArgumentType type = ArgumentType::Text;
    std::string value_name;  // "USD", in help.
    std::string help;
    bool required = false;
    std::vector<std::string> choices;
    std::optional<int> bare_value;  // For a count whose flag may stand without a number.
    std::string completion;         // An operation whose data is the list of possible values.
    SQUADS_SPARSE_FIELDS(name, flags, type, value_name, help, required, choices, bare_value,
                         completion)
};

struct Operation {
    std::string name;     // "memory.search"
    std::string topic;    // Makes it one of the providers that another operation gathers from.
    std::string command;  // "memory query"; empty if only other operations call it.
    std::string group;    // The heading it stands under in --help.
    std::string summary;
    std::string example;
    std::vector<Argument> arguments;
    std::vector<std::string> aliases;  // Other spellings of the command.
    SQUADS_SPARSE_FIELDS(name, topic, command, group, summary, example, arguments, aliases)
};

enum class BlockKind {
    Text,
    Heading,
    Note,     // Of lesser weight: a hint, a path.
    Table,    // With no `columns`, it has no header row.
    Document  // A file's content, to be saved from a pipe byte for byte.
};
SQUADS_ENUM(BlockKind, "text", "heading", "note", "table", "document")

using Row = std::vector<std::string>;

// A piece of a view. Surfaces show its text as text, whatever it holds.
struct Block {
    BlockKind kind = BlockKind::Text;
    std::string text;
    Row columns;
    std::vector<Row> rows;
    std::vector<std::pair<size_t, size_t>> highlights;  // Byte ranges of `text`, in order.
    SQUADS_SPARSE_FIELDS(kind, text, columns, rows, highlights)
};

using View = std::vector<Block>;

namespace view {

inline Block text(std::string text) {
    return {.kind = BlockKind::Text, .text = std::move(text)};
}

inline Block heading(std::string text) {
    return {.kind = BlockKind::Heading, .text = std::move(text)};
}

inline Block note(std::string text) {
    return {.kind = BlockKind::Note, .text = std::move(text)};
}

inline Block document(std::string text) {
    return {.kind = BlockKind::Document, .text = std::move(text)};
}

inline Block table(Row columns, std::vector<Row> rows) {
    return {.kind = BlockKind::Table, .columns = std::move(columns), .rows = std::move(rows)};
}

}  // namespace view

enum class FollowMode {
    Drive,    // This process claimed the run: be its runner, and show it.
    Attach,   // Show another runner's progress until it ends.
    Wait,     // Show nothing until it ends.
    Log,      // Print every event, past and future.
    History,  // Print the events so far.
    Summary   // Show where the run stands.
};
SQUADS_ENUM(FollowMode, "drive", "attach", "wait", "log", "history", "summary")

struct Call {
    std::string operation;
    Json request = Json::object();
    SQUADS_FIELDS(operation, request)
};

// Long work is a run. An operation returns its id, and the surface follows it.
struct Follow {
    std::string run;
    FollowMode mode = FollowMode::Summary;
    std::string task;  // Narrows a log to one task.
    SQUADS_SPARSE_FIELDS(run, mode, task)
};

struct Reply {
    Json data = Json::object();  // What --json prints.
    View view;                   // What a person sees.
    bool failed = false;         // The command exits with 1.
    std::optional<Follow> follow;
    std::optional<Call> then;  // Called after all that, unless the user has stopped the run.
    SQUADS_FIELDS(data, view, failed, follow, then)
};

// The wire form of a reply. It takes the data over, which can be large, instead of copying it.
inline std::string encode(Reply reply) {
    Json data = std::move(reply.data);
    Json document = reply;
    document["data"] = std::move(data);
    return to_text(document);
}

inline Reply decode_reply(std::string_view text) {
    Json document = parse_json(text);
    Json data = std::move(document["data"]);
    auto reply = document.get<Reply>();
    reply.data = std::move(data);
    return reply;
}

}  // namespace squads
