// A plan: what a feature asks the engine to run. It is frozen when the run starts, so nothing that
// an agent edits afterwards changes a cap, a permission or the check command.
#pragma once

#include <filesystem>
#include <map>
#include <squads/money.hpp>
#include <squads/operation.hpp>
#include <squads/sandbox.hpp>

namespace squads {

inline constexpr size_t max_tasks = 10'000;

enum class Permissions {
    Read,  // May not change anything.
    Edit,  // May change files in the workspace, and run the check command and the allowed tools.
    Full
};
SQUADS_ENUM(Permissions, "read", "edit", "full")

// What the runner fills in when a task starts.
// `Results` is the artifacts of whatever the task depends on by then.
enum class Value { Task, Workspace, Agent, Role, OutputPath, ArtifactDir, Results };
SQUADS_ENUM(Value, "task", "cwd", "agent", "role", "outputPath", "artifactDir", "results")

// One piece of a prompt; exactly one member is set. Prompts arrive cut into pieces, so the text of
// a task or an artifact is never searched for placeholders.
struct PromptPart {
    std::string text;
    std::optional<Value> value;
    std::string artifact;  // The content of this ancestor's artifact.
    std::string path;      // The path of this ancestor's artifact.
    SQUADS_SPARSE_FIELDS(text, value, artifact, path)
    bool operator==(const PromptPart&) const = default;
};

using Prompt = std::vector<PromptPart>;

// An agent that a task's own agent may hand work to, where its assistant has such a thing.
struct Subagent {
    std::string name;
    std::string description;
    std::string prompt;
    std::string model;
    Permissions permissions = Permissions::Edit;
    SQUADS_FIELDS(name, description, prompt, model, permissions)
};

// What the backend is to give an agent, as far as its assistant can.
struct Equipment {
    std::string effort;  // low, medium, high, ...
    // A plan names each server's file, as its settings may hold secrets. The host reads them for
    // the backend, into the shape of an .mcp.json's "mcpServers".
    std::map<std::string, std::filesystem::path> mcp_files;
    Json mcp_servers;
    std::vector<Subagent> subagents;
    SQUADS_SPARSE_FIELDS(effort, mcp_files, mcp_servers, subagents)
};

// Two kinds of workspace. The first is the user's own folder, and its plugin is asked when a plan
// names none.
inline constexpr const char* shared_workspace = "shared";
inline constexpr const char* worktree_kind = "worktree";

// Two values of a task's `check` that are no commands.
inline constexpr const char* project_check = "project";
inline constexpr const char* no_check = "none";

// A racer is only a means to the task that it is named after.
inline std::string racer_name(const std::string& task, const std::string& backend) {
    return task + "+" + backend;
}

inline bool is_racer(std::string_view name) {
    return name.find('+') != std::string_view::npos;
}

// What a workspace plugin has decided for a task.
struct Placement {
    std::string kind;
    std::vector<std::string> checks;  // All have to pass.
    SQUADS_FIELDS(kind, checks)
};

// A teammate is a task that never ends by itself. It works on the board's tasks, one at a time and
// in one conversation, and they take its backend, rights and workspace. Its own prompt is for when
// it has only messages to answer.
enum class Part { Plain, Teammate, Board };
SQUADS_ENUM(Part, "plain", "teammate", "board")

struct PlanTask {
    std::string name;  // Unique in the plan, and the name of its artifact.
    std::string role;
    std::vector<std::string> depends_on;
    Prompt prompt;
    std::string command;                // A shell command, in place of a prompt.
    std::vector<std::string> backends;  // In order of preference.
    std::string model;
    std::optional<Permissions> permissions;  // Edit, if not given.
    std::vector<std::string> allowed_tools;
    std::optional<Micros> cap_micros;        // For all its attempts together.
    std::optional<std::int64_t> timeout_ms;  // For each attempt; 0 is no limit.
    std::optional<int> retries;
    std::string account;  // "SQUAD/AGENT", if its spend counts against theirs.
    std::optional<Equipment> equipment;
    std::map<std::string, std::string> environment;
    std::string workspace;      // A kind that a workspace plugin offers, such as "worktree".
    std::string check;          // If empty, the workspace decides.
    std::optional<int> rework;  // How often rejected work may go back.
    // Called with "artifact" and "directory" before the workspace's own judgement. The data of
    // each is a Judgement.
    std::vector<Call> judges;
    // Called with "artifact", its path, once an assistant's work is accepted. It may be called
    // twice.
    std::optional<Call> on_finish;
    bool race = false;  // It runs nothing: the first of its dependencies to complete stands for it.
    std::vector<std::string> rivals;     // The other dependencies of its race.
    std::optional<Placement> placement;  // The host sets it.
    std::string approval;  // A question that the user has to say yes to before it starts.
    std::string title;
    std::string briefing;  // Standing instructions, after the plan's.
    Part part = Part::Plain;
    std::string owner;         // Of a task on the board. Without one, a teammate claims it.
    std::string specialty;     // Only a teammate with the same may claim it.
    bool claims = false;       // The teammate takes tasks that nobody owns.
    bool plans_first = false;  // The teammate may only read until a plan of its is approved.
    bool paused = false;       // As it is added.
    std::string executor;      // Where it runs.
    SQUADS_SPARSE_FIELDS(name, role, depends_on, prompt, command, backends, model, permissions,
                         allowed_tools, cap_micros, timeout_ms, retries, account, equipment,
                         environment, workspace, check, rework, judges, on_finish, race, rivals,
                         placement, approval, title, briefing, part, owner, specialty, claims,
                         plans_first, paused, executor)
};

// What a task gets when it does not say.
struct TaskDefaults {
    std::vector<std::string> backends;
    std::string model;
    Micros cap_micros = 500'000;  // Applies only when the run has no budget to draw on.
    std::int64_t timeout_ms = 0;
    std::string workspace;
    int retries = 0;
    std::string executor;
    SQUADS_FIELDS(backends, model, cap_micros, timeout_ms, workspace, retries, executor)
};

// When the runner steps in. 0 is never.
struct Health {
    std::int64_t idle_ms = 180'000;   // Without output or processor time: it warns.
    std::int64_t stuck_ms = 300'000;  // It stops the attempt, which can be retried.
    int repeats = 5;  // Of one tool call in a row: it tells the agent, and stops it at twice that.
    int hops = 12;    // Of agents' messages that each answer another: the next is not delivered.
    SQUADS_FIELDS(idle_ms, stuck_ms, repeats, hops)
};

// What makes a run a team: tasks and teammates can be added while it goes on.
struct Team {
    bool stays_open = false;  // It ends only when it is closed.
    Health health;
    std::optional<Call> desk;  // Serves each agent's socket: see DeskRequest.
    Row server;  // Arguments of `squads` that, with that socket's path, make an MCP server of it.
    std::optional<Call> hook;  // See HookRequest.
    SQUADS_FIELDS(stays_open, health, desk, server, hook)
};

struct Plan {
    std::string target;  // What was run: "feature".
    std::string source;  // Where that is defined.
    std::string task;    // What the user asked for.
    std::vector<PlanTask> tasks;
    TaskDefaults defaults;
    Prompt briefing;  // Standing instructions for every agent, beside its prompt.
    std::optional<Micros> budget_micros;
    std::string check_command;
    std::filesystem::path project;    // The current one, if empty.
    std::filesystem::path workspace;  // The current one, if empty.
    bool fix_check = false;   // The run is to mend the check, so it begins though that fails.
    std::string arranged_by;  // The host sets these two: a kind of workspace, and its settings.
    Json arrangement;
    std::optional<Team> team;
    bool distrusted = false;  // It holds a stranger's words, so it gets a sandbox if there is one.
    SQUADS_SPARSE_FIELDS(target, source, task, tasks, defaults, briefing, budget_micros,
                         check_command, project, workspace, fix_check, arranged_by, arrangement,
                         team, distrusted)
};

enum class Period { Day, Week, Month };
SQUADS_ENUM(Period, "daily", "weekly", "monthly")

// A cap on what runs spend together in one local day, week or month.
struct SharedCap {
    std::string account;  // "SQUAD" or "SQUAD/AGENT" in this project; if empty, all runs anywhere.
    Period period = Period::Day;
    Micros micros = 0;
    bool fallback = false;  // The user has not chosen it.
    std::string hint;       // How to raise it.
    SQUADS_FIELDS(account, period, micros, fallback, hint)
};

// What the user said on the command line. It overrides the plan, and a resume can change it.
struct RunSettings {
    std::optional<std::string> backend;
    std::optional<std::string> model;
    std::optional<Micros> budget_micros;
    std::optional<std::int64_t> timeout_ms;
    std::optional<int> retries;
    std::optional<int> parallel;        // 0 is no limit.
    std::vector<std::string> uncapped;  // Tasks that draw on the budget in place of their own cap.
    std::optional<std::int64_t> deadline;  // In milliseconds since 1970. A resume does not keep it.
    bool stops_to_ask = false;  // It is interrupted when it needs an approval. Nor is this kept.
    std::optional<Call> on_success;  // Called with "run", its id, once every task has completed.
    std::vector<SharedCap> shared_caps;  // The host sets these.
    std::optional<std::string> executor;
    std::optional<SandboxSettings> sandbox;
    SQUADS_SPARSE_FIELDS(backend, model, budget_micros, timeout_ms, retries, parallel, uncapped,
                         deadline, stops_to_ask, on_success, shared_caps, executor, sandbox)
};

// A task as "engine.preview" shows it: every choice made, and nothing started.
struct TaskPreview {
    std::string task;
    std::vector<std::string> depends_on;
    std::string backend;
    std::string model;
    Permissions permissions = Permissions::Edit;
    std::optional<double> max_cost_usd;  // Not set if it draws on the run's budget.
    double timeout_sec = 0;
    int retries = 0;
    std::string prompt;
    std::string command;
    std::vector<std::string> allowed_tools;
    std::vector<std::string> fallbacks;
    std::string workspace;
    std::vector<std::string> checks;
    std::string executor;
    SQUADS_FIELDS(task, depends_on, backend, model, permissions, max_cost_usd, timeout_sec, retries,
                  prompt, command, allowed_tools, fallbacks, workspace, checks, executor)
};

struct PlanPreview {
    std::string target;
    std::string source;
    std::string check_command;
    double max_cost_usd = 0;
    std::vector<TaskPreview> tasks;
    std::string briefing;  // As the first task gets it.
    std::vector<SharedCap> shared_caps;
    SQUADS_FIELDS(target, source, check_command, max_cost_usd, tasks, briefing, shared_caps)
};

}  // namespace squads
