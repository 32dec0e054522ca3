// A run's messages, which any process may add to.
#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "journal/journal.hpp"

namespace squads::journal {
namespace {

std::vector<Message> read_messages(Query row) {
    std::vector<Message> messages;
    while (row.next()) {
        messages.push_back({row.integer(0), row.integer(2), row.named<MessageKind>(3), row.text(4),
                            row.text(5), row.text(6), row.named<MessageStatus>(7), row.text(8),
                            static_cast<int>(row.integer(9))});
    }
    return messages;
}

}  // namespace

void Journal::check_post(RunNumber run, const PostRequest& request) {
    if (trim(request.text).empty()) {
        throw invalid("usage", "the message is empty");
    }
    if (request.text.size() > max_message_bytes) {
        throw invalid("limit", "the message is longer than the limit of 64 KiB",
                      "Put it in a file, and send its path.");
    }
    if (request.kind != MessageKind::Mail && request.kind != MessageKind::Note) {
        throw invalid("usage", "only mail and notes can be posted");
    }
    if (request.kind == MessageKind::Note) {
        return;
    }
    std::optional<TaskRecord> found;
    if (Query row = database_.query("SELECT status, part FROM tasks WHERE run = ? AND name = ?",
                                    run, request.to);
        row.next()) {
        found = {.status = row.named<TaskStatus>(0), .part = row.named<Part>(1)};
    }
    if (found ? found->part == Part::Plain : request.to != lead_name) {
        Row agents;
        for (const PlanTask& task : plan(run).tasks) {
            if (task.command.empty() && !task.race && task.part != Part::Board) {
                agents.push_back(task.name);
            }
        }
        if (std::ranges::count(agents, request.to) == 0) {
            throw invalid("unknown_task",
                          fmt::format("the run has no agent '{}'", clip(request.to, 120)),
                          suggest(request.to, agents));
        }
    }
    if (found && found->status == TaskStatus::Completed) {
        throw invalid("finished", fmt::format("'{}' has {}", request.to,
                                              found->part == Part::Teammate ? "left the team"
                                                                            : "already finished"));
    }
}

engine::MessageId Journal::add_message(RunNumber run, const Message& message) {
    database_.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '', ?)", run,
                      now_ms(), message.kind, message.from, message.to, message.text,
                      MessageStatus::Queued, message.hops);
    return database_.last_row();
}

engine::MessageId Journal::post(RunNumber run, const Message& message) {
    const engine::MessageId id = add_message(run, message);
    claims_.connect(run);
    sync();
    return id;
}

Message Journal::message(engine::MessageId id) {
    return read_messages(database_.query("SELECT * FROM messages WHERE id = ?", id)).at(0);
}

std::vector<Message> Journal::queued_messages(RunNumber run, engine::MessageId after) {
    return read_messages(database_.query(
        "SELECT * FROM messages WHERE run = ? AND id > ? AND status = 'queued' ORDER BY id", run,
        after));
}

std::vector<Message> Journal::messages(RunNumber run, const MessageFilter& filter) {
    std::vector<Message> messages = read_messages(
        database_.query("SELECT * FROM messages WHERE run = ?1 AND kind = ?2 AND (?3 = '' OR "
                        "sender = ?3 OR recipient = ?3) ORDER BY id DESC LIMIT ?4",
                        run, filter.kind, filter.party,
                        filter.limit == 0 ? -1 : static_cast<std::int64_t>(filter.limit)));
    std::ranges::reverse(messages);
    return messages;
}

void Journal::take_back(engine::MessageId id) {
    database_.execute("DELETE FROM messages WHERE id = ? AND status = 'queued'", id);
}

}  // namespace squads::journal
