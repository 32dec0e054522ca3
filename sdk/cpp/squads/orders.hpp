// What can be sent to a run while it goes on: messages for its agents, and orders that change it.
#pragma once

#include <squads/plan.hpp>

namespace squads {

// Two parties to messages that are no agents: the user, or their own assistant, and the runner.
inline constexpr const char* lead_name = "lead";
inline constexpr const char* runner_name = "squads";

inline constexpr size_t max_message_bytes = 64 << 10;

enum class MessageKind {
    Mail,  // For a task, a teammate or the lead.
    Note,  // For every later task. It is `to` its topic: decision, finding or convention.
    Orders,
    Cancel
};
SQUADS_ENUM(MessageKind, "mail", "note", "orders", "cancel")

enum class MessageStatus { Queued, Delivered, Undeliverable };
SQUADS_ENUM(MessageStatus, "queued", "delivered", "undeliverable")

struct Message {
    std::int64_t id = 0;
    std::int64_t at = 0;  // In milliseconds since 1970.
    MessageKind kind = MessageKind::Mail;
    std::string from = lead_name;
    std::string to;
    std::string text;
    MessageStatus status = MessageStatus::Queued;
    std::string reason;  // Why it is undeliverable.
    int hops = 0;        // How many agents' messages have led to it, one answering another.
    SQUADS_FIELDS(id, at, kind, from, to, text, status, reason, hops)
};

// The request of "engine.post". Its data is the Message.
struct PostRequest {
    std::string id;  // The run's.
    MessageKind kind = MessageKind::Mail;
    std::string to;
    std::string text;
    bool revive = false;  // Resume the run in the background, if it has stopped.
    SQUADS_FIELDS(id, kind, to, text, revive)
};

// The request of "journal.messages". Its data is the last `limit` of them, oldest first.
struct MessageFilter {
    std::string id;
    MessageKind kind = MessageKind::Mail;
    std::string party;  // Only those from or to it.
    size_t limit = 0;   // 0 is all.
    SQUADS_FIELDS(id, kind, party, limit)
};

struct RunEvent {
    std::int64_t sequence = 0;
    std::int64_t at = 0;
    std::string task;
    std::string type;
    Json data;
    std::string text;  // As `squads logs --events` words it.
    SQUADS_FIELDS(sequence, at, task, type, data, text)
};

// The request of "journal.events". Its data is the first `limit` of them after `after`.
struct EventFilter {
    std::string id;
    std::int64_t after = 0;
    size_t limit = 1000;
    SQUADS_FIELDS(id, after, limit)
};

enum class Verb {
    Add,     // `tasks`. One without a name is given the next number.
    Assign,  // To the teammate `other`, or to nobody. A running task is stopped first.
    Link,    // The task waits for `other`.
    Unlink,
    Pause,
    Resume,    // Also a task that has failed or was cancelled.
    Withdraw,  // Cancels the task. Only a team that stays open can complete without it.
    Complete,  // Without an agent. `text` is its result.
    Clear,     // Withdraws the task if it is unfinished, and takes it off the board.
    Dismiss,   // The teammate leaves after its present task.
    Kill,      // It leaves at once, and its task goes back on the board.
    Close,     // All are dismissed, and then the run ends.
    Budget,    // `micros` is the run's new total.
    Approve,
    Decline  // With `text`, a plan goes back to its author.
};
SQUADS_ENUM(Verb, "add", "assign", "link", "unlink", "pause", "resume", "withdraw", "complete",
            "clear", "dismiss", "kill", "close", "budget", "approve", "decline")

struct Order {
    Verb verb = Verb::Add;
    std::string task;
    std::string other;  // For an answer: if it is given, the question that is meant.
    std::string text;
    std::vector<PlanTask> tasks;
    Micros micros = 0;
    SQUADS_SPARSE_FIELDS(verb, task, other, text, tasks, micros)
};

// The request of "engine.order", which returns once the runner has carried them out, or has refused
// one and with it the rest. Its data is the names of the tasks that were added.
struct OrderRequest {
    std::string id;
    std::vector<Order> orders;
    bool revive = false;
    SQUADS_FIELDS(id, orders, revive)
};

// The request of a team's `desk`, for each line that an agent writes to its socket. The data is the
// line to answer with, or empty text. What it posts is from that agent, whatever it says.
struct DeskRequest {
    std::string run;
    std::string task;
    std::string agent;  // The teammate, or else the task again.
    std::string line;
    SQUADS_FIELDS(run, task, agent, line)
};

// The request of a team's `hook`. Its data is a Judgement.
struct HookRequest {
    std::string event;  // idle, task_completed or task_failed.
    std::string run;
    std::filesystem::path run_dir;
    std::string teammate;
    std::optional<PlanTask> task;
    std::filesystem::path directory;
    Json settings;  // Whatever the call was made with.
    SQUADS_FIELDS(event, run, run_dir, teammate, task, directory, settings)
};

}  // namespace squads
