// What the host and a backend say to each other about one attempt.
#pragma once

#include <map>
#include <squads/plan.hpp>
#include <squads/report.hpp>

namespace squads {

// How an agent's writes are held to its level, below `full`.
enum class Confinement {
    Required,  // By the host, with Landlock. Where there is none, the level is refused.
    Extra,     // By the assistant, and by Landlock too where there is any.
    Own        // By the assistant's own sandbox, which cannot work inside Landlock.
};
SQUADS_ENUM(Confinement, "required", "extra", "own")

struct BackendInfo {
    std::string program;  // What must be on PATH, if anything.
    std::string install;  // How to get it.
    std::vector<std::string> version_arguments;
    std::vector<std::string> login_arguments;  // Exit 0 means that it is logged in.
    std::string login;                         // How to log in.
    // The levels that it can hold an agent to. A task that needs another is refused.
    std::vector<Permissions> permissions;
    bool assistant = true;             // May be chosen when the user names none.
    bool paid = true;                  // Counts against caps.
    bool commands = false;             // Runs tasks' commands, and never prompts.
    bool steers = false;               // Takes a Steer while it runs.
    bool gates = false;                // Makes no model call without a Gate.
    std::vector<std::string> aliases;  // Other names that users' files call it by.
    Confinement confinement = Confinement::Required;
    std::string tested_version;
    int rank = 0;                // Among those installed, the highest is chosen if none is named.
    bool resumes = false;        // Continues a Conversation.
    bool meters = false;         // Reports Usage while it runs, so a cap can stop it.
    bool mcp = false;            // Takes MCP servers for one run.
    bool takes_program = false;  // It drives whatever program config names, under config's name.

    // Its models for haiku, sonnet and opus. Empty text leaves the choice to the assistant.
    std::map<std::string, std::string> tiers;
    std::vector<std::string> models;          // To offer as choices.
    std::vector<std::string> model_prefixes;  // Of its provider's models, if it has only one.
    std::vector<std::string> keys;  // Variables of which one must be set, if there are any.
    SQUADS_FIELDS(program, install, version_arguments, login_arguments, login, permissions,
                  assistant, paid, commands, steers, gates, aliases, confinement, tested_version,
                  rank, resumes, meters, mcp, takes_program, tiers, models, model_prefixes, keys)

    bool answers_to(const std::string& own_name, const std::string& name) const {
        return name == own_name || std::ranges::count(aliases, name) > 0;
    }
};

struct AttemptSpec {
    std::string task;  // Its name.
    std::string briefing;
    std::string command;
    std::string model;  // A tier has been looked up in the backend's `tiers`.
    Permissions permissions = Permissions::Edit;
    std::vector<std::string> allowed_tools;
    std::string check_command;
    std::string workspace;
    std::string artifact_dir;
    std::optional<Micros> allowance_micros;  // The most that the caps leave for this attempt.
    std::string conversation;                // To continue, as an earlier attempt reported it.
    std::optional<Equipment> equipment;
    std::vector<std::string> program;  // From config, for a backend that takes one.
    std::string scratch;  // The launch's TMPDIR, which holds its `files` and is removed after it.
    std::string keep;     // A folder that lasts across the task's attempts, once a launch lists it.
    std::vector<std::string> writable;  // Config's, for an assistant that has its own sandbox.
    std::string
        desk;  // A socket that speaks MCP, a message a line. It is also among the `mcp_servers`.
    bool sandboxed = false;  // So the assistant needs no sandbox of its own.
    SQUADS_SPARSE_FIELDS(task, briefing, command, model, permissions, allowed_tools, check_command,
                         workspace, artifact_dir, allowance_micros, conversation, equipment,
                         program, scratch, keep, writable, desk, sandboxed)
};

// Events, from the backend to the host. Denial is one too.

// What an assistant needs of the user's to reach its model, all of which a sandbox would hide.
struct Needs {
    Row logins;     // Files that it reads and renews.
    Row settings;   // Files and folders that it only reads, with a shell's wildcards.
    Row variables;  // Names, or their beginnings followed by '*'.
    Row hosts;      // Of its provider. They count unless those two name a URL for the model.
    std::map<std::string, Row> extracts;  // JSON files of which it needs only these keys.
    SQUADS_SPARSE_FIELDS(logins, settings, variables, hosts, extracts)
};

struct Launch {
    static constexpr const char* type = "launch";

    std::vector<std::string> argv;
    std::map<std::string, std::optional<std::string>> environment;  // Null removes a variable.
    std::map<std::string, std::string> files;  // By their paths in the spec's `scratch`.
    bool keep_input_open = false;              // Until CloseInput; else only until start returns.
    // The assistant's own state. A path that ends in '/' is a folder, and is made if need be.
    std::vector<std::string> writable;
    Needs needs;
    SQUADS_FIELDS(argv, environment, files, keep_input_open, writable, needs)
};

// Has the host feed what is written to files. If this comes before the launch, what they hold
// already is passed over.
struct Transcript {
    static constexpr const char* type = "transcript";
    std::string folder;
    std::string pattern;   // From there, with a shell's wildcards.
    bool several = false;  // More files may come to match after the first.
    SQUADS_FIELDS(folder, pattern, several)
};

// The assistant is waiting out a rate limit, so the host holds back the backend's other tasks.
struct Throttled {
    static constexpr const char* type = "throttled";
    std::int64_t milliseconds = 0;
    SQUADS_FIELDS(milliseconds)
};

struct CloseInput {
    static constexpr const char* type = "closeInput";
    SQUADS_FIELDS()
};

// The outcome is settled. If the process lingers, it is ended without blame.
struct Done {
    static constexpr const char* type = "done";
    SQUADS_FIELDS()
};

// There is now a conversation that a later attempt could continue.
struct Conversation {
    static constexpr const char* type = "conversation";
    std::string id;
    SQUADS_FIELDS(id)
};

struct Said {
    static constexpr const char* type = "text";
    std::string text;
    SQUADS_FIELDS(text)
};

// Something that the user should see while waiting, such as the assistant's own retry.
struct Notice {
    static constexpr const char* type = "notice";
    std::string text;
    SQUADS_FIELDS(text)
};

// The model has thought, in words that are not kept.
struct Thought {
    static constexpr const char* type = "thinking";
    std::int64_t milliseconds = 0;
    std::int64_t characters = 0;
    SQUADS_FIELDS(milliseconds, characters)
};

struct ToolCall {
    static constexpr const char* type = "tool";
    std::string tool;
    std::string detail;
    bool edits = false;       // `detail` is the path of a file that it changes.
    std::string fingerprint;  // The same for the same arguments.
    SQUADS_SPARSE_FIELDS(tool, detail, edits, fingerprint)
};

// The assistant waits to make a call that its rules do not allow. The host sends an Answer.
struct Ask {
    static constexpr const char* type = "ask";
    std::string id;
    std::string tool;
    std::string detail;  // All that the user needs to decide: a whole command.
    SQUADS_FIELDS(id, tool, detail)
};

// One model call, as far as it is known. A later event for the same call replaces it.
struct Usage {
    static constexpr const char* type = "usage";
    std::string call;
    std::string model;
    Tokens tokens;
    std::optional<Micros> cost_micros;  // If not given, the host prices the tokens.
    bool finished = true;               // False while the reply is still arriving.
    SQUADS_FIELDS(call, model, tokens, cost_micros, finished)
};

// The assistant's own account of this attempt so far, by model. It replaces every finished call.
struct Statement {
    static constexpr const char* type = "statement";
    std::vector<Usage> models;
    SQUADS_FIELDS(models)
};

// The assistant waits before its next model call. The host answers with Proceed, or with Stop.
struct Gate {
    static constexpr const char* type = "gate";
    SQUADS_FIELDS()
};

// A Steer has reached the model.
struct Delivered {
    static constexpr const char* type = "delivered";
    std::int64_t id = 0;
    SQUADS_FIELDS(id)
};

enum class FailureKind {
    Error,  // Anything else.
    Auth,
    RateLimit,
    Quota,  // A plan's limit or the credit is used up.
    Outage,
    Model,  // There is no such model.
    ContextTooLong,
    Refusal,
    EmptyAnswer,
    Crash,
    ConversationLost,  // The one in the spec does not exist; the host starts afresh.
    Timeout,
    TaskCap,
    RunCap,
    SharedCap,
    Cancelled,
    Interrupted,
    Dependency,
    Missing,  // Its program could not be started.
    Steered,  // The host stopped it, to start it again with a message.
    Check,
    Conflict,  // Its work does not go together with another task's.
    Review,
    Outrun,     // Another backend won the race.
    Workspace,  // Its folder could not be made ready, or its work could not be judged.
    Approval,   // The message is a question for the user.
    Declined,
    Paused,
    Withdrawn,
    Reassigned,
    Stalled,  // It was silent for too long, or kept making the same call.
    Hook      // Its work goes back for as long as the hook gives evidence.
};
SQUADS_ENUM(FailureKind, "error", "auth", "rate_limit", "quota", "outage", "model",
            "context_too_long", "refusal", "empty_answer", "crash", "conversation_lost", "timeout",
            "task_budget", "budget", "period_budget", "cancelled", "interrupted", "dependency",
            "missing_assistant", "steered", "check", "conflict", "review", "outrun", "workspace",
            "approval", "declined", "paused", "withdrawn", "reassigned", "stalled", "hook")

inline bool is_cap(FailureKind kind) {
    return kind == FailureKind::TaskCap || kind == FailureKind::RunCap ||
           kind == FailureKind::SharedCap;
}

inline bool is_rejection(FailureKind kind) {
    return kind == FailureKind::Check || kind == FailureKind::Conflict ||
           kind == FailureKind::Review || kind == FailureKind::Hook;
}

struct Failure {
    static constexpr const char* type = "failure";
    FailureKind kind = FailureKind::Error;
    std::string message;
    std::string hint;
    std::optional<std::int64_t> resets_at;  // Of a quota, in milliseconds since 1970.
    std::string evidence;                   // Of a rejection: what the agent has to be told.
    SQUADS_SPARSE_FIELDS(kind, message, hint, resets_at, evidence)
    bool operator==(const Failure&) const = default;
};

// Orders, from the host to the backend.

struct Steer {
    static constexpr const char* type = "steer";
    std::int64_t id = 0;
    std::string text;
    SQUADS_FIELDS(id, text)
};

// Opens every Gate emitted so far.
struct Proceed {
    static constexpr const char* type = "proceed";
    SQUADS_FIELDS()
};

// If it is no, the backend reports a Denial.
struct Answer {
    static constexpr const char* type = "answer";
    std::string id;
    bool allowed = false;
    std::string reason;  // For the model, if the user gave one.
    SQUADS_FIELDS(id, allowed, reason)
};

struct Stop {
    static constexpr const char* type = "stop";
    // A cap was reached: calls under way may finish, as they are paid for, but none may begin.
    // Only a backend that gates is told this.
    bool at_gate = false;
    SQUADS_FIELDS(at_gate)
};

template <Record T>
std::string encode_tagged(const T& message) {
    Json json = message;
    json["type"] = T::type;
    return to_text(json);
}

}  // namespace squads
