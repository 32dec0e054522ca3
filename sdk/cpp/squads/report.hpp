// Where a run stands: the reply of "journal.run", the output of --json, and summary.json.
#pragma once

#include <filesystem>
#include <squads/error.hpp>
#include <squads/money.hpp>

namespace squads {

enum class RunStatus { Running, Completed, Failed, Cancelled, Interrupted };
SQUADS_ENUM(RunStatus, "running", "completed", "failed", "cancelled", "interrupted")

enum class TaskStatus {
    Pending,  // Ready, and waiting for its turn.
    Blocked,  // A dependency has not finished.
    Running,
    Waiting,  // Between a failed attempt and the next.
    Completed,
    Failed,
    Skipped,  // Never started: a dependency failed, or the money ran out.
    Cancelled,
    Interrupted,
    Paused,  // By the user, or until they answer its question.
    Idle     // A teammate that is not answering messages. It may be working on a task.
};
SQUADS_ENUM(TaskStatus, "pending", "blocked", "running", "waiting", "completed", "failed",
            "skipped", "cancelled", "interrupted", "paused", "idle")

// A tool call that the assistant was not allowed to make.
struct Denial {
    static constexpr const char* type = "denied";
    std::string tool;
    std::string detail;
    std::string hint;  // The setting that would allow it.
    SQUADS_FIELDS(tool, detail, hint)
    bool operator==(const Denial&) const = default;
};

enum class CheckResult { Unchecked, Passed, Failed };
SQUADS_ENUM(CheckResult, "unchecked", "passed", "failed")

// What "done" meant for a task that can edit, or that has a check.
struct Receipt {
    CheckResult result = CheckResult::Unchecked;
    std::optional<std::string> commit;  // None if it changed nothing, or was not accepted.
    std::optional<std::string> check;
    std::optional<int> exit_status;
    bool failed_before = false;  // The check did, before the task began.
    size_t changed_files = 0;
    std::vector<std::string>
        changed_tests;    // Those that were there before it, and it changed or deleted.
    std::string backend;  // The host sets these three.
    std::string model;
    double cost_usd = 0;
    SQUADS_FIELDS(result, commit, check, exit_status, failed_before, changed_files, changed_tests,
                  backend, model, cost_usd)
};

// Where a run's edits are.
struct Edits {
    std::string place;  // branch, checkout, saved or none.
    std::string branch;
    std::string text;
    std::vector<std::string> next;  // Lines, each with a command.
    SQUADS_FIELDS(place, branch, text, next)
};

struct TaskReport {
    std::string task;
    std::string agent;
    std::string backend;
    std::string model;
    TaskStatus status = TaskStatus::Blocked;
    int attempts = 0;
    double cost_usd = 0;  // Of all attempts, as is the duration.
    std::int64_t duration_ms = 0;
    std::optional<std::string> artifact_path;
    std::optional<std::string> error;
    std::optional<std::string> error_code;
    std::optional<std::string> hint;
    std::vector<Denial> denied;
    int reworks = 0;
    std::optional<std::string> workspace;  // Where it last ran, if it can edit or was placed.
    std::optional<Receipt> receipt;
    std::string title;
    std::vector<std::string> depends_on;
    bool teammate = false;
    std::optional<std::string> owner;     // The teammate that has it, or had it last.
    std::optional<std::string> question;  // That it is waiting for the user to approve.
    bool cleared = false;                 // Off the board.
    SQUADS_FIELDS(task, agent, backend, model, status, attempts, cost_usd, duration_ms,
                  artifact_path, error, error_code, hint, denied, reworks, workspace, receipt,
                  title, depends_on, teammate, owner, question, cleared)
};

struct RunReport {
    std::string id;
    RunStatus status = RunStatus::Running;
    std::string target;
    std::string task;  // Its beginning, if it is long; task.txt in the run's folder is whole.
    std::filesystem::path run_dir;
    std::string started_at;
    std::int64_t duration_ms = 0;  // While a runner had it, over all resumes.
    std::int64_t saved_ms = 0;     // By running tasks side by side.
    double cost_usd = 0;
    bool cost_estimated = false;  // A call was cut short, or a model has no known price.
    std::optional<double> budget_usd;
    Tokens tokens;
    std::vector<TaskReport> results;  // Empty in a list of runs.
    std::filesystem::path workspace;
    std::filesystem::path project;
    bool team = false;
    std::optional<Edits> edits;        // These two are only in what a command prints.
    std::optional<std::string> error;  // Of the call that was to follow its success.
    SQUADS_FIELDS(id, status, target, task, run_dir, started_at, duration_ms, saved_ms, cost_usd,
                  cost_estimated, budget_usd, tokens, results, workspace, project, team, edits,
                  error)
};

// Gathered by a run's runner once it has recorded the run's end, before any follower sees that.
// Takes {run, project, status}. A failure is only a warning.
inline constexpr const char* ended_topic = "run.ended";

// One task of one run, among those of all runs: an item of the reply of "journal.executions".
struct Execution {
    std::string id;  // "RUN/TASK"
    std::string run;
    std::string target;
    std::string squad;
    std::string agent;
    std::string backend;
    std::string model;
    TaskStatus status = TaskStatus::Completed;
    std::string started_at;
    std::optional<std::int64_t> duration_ms;
    std::optional<double> cost_usd;
    std::optional<Tokens> tokens;
    std::string error;
    std::string trigger = "manual";
    std::string outcome;
    CheckResult checked = CheckResult::Unchecked;
    int reworks = 0;
    SQUADS_FIELDS(id, run, target, squad, agent, backend, model, status, started_at, duration_ms,
                  cost_usd, tokens, error, trigger, outcome, checked, reworks)
};

// Whatever is left empty admits all.
struct ExecutionFilter {
    std::string id;  // Its beginning.
    std::string squad;
    std::string agent;
    std::optional<TaskStatus> status;
    std::int64_t since = 0;  // Milliseconds since 1970.
    size_t limit = 0;
    SQUADS_FIELDS(id, squad, agent, status, since, limit)

    bool admits(const Execution& execution) const {
        return execution.id.starts_with(id) && (squad.empty() || squad == execution.squad) &&
               (agent.empty() || agent == execution.agent) &&
               (!status || status == execution.status);
    }
};

}  // namespace squads
