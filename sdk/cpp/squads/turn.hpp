// What the host and a workspace say to each other.
#pragma once

#include <squads/attempt.hpp>
#include <squads/orders.hpp>

namespace squads {

struct WorkspaceInfo {
    Row kinds;
    SQUADS_FIELDS(kinds)
};

// A task, as far as a workspace needs to know it.
struct WorkTask {
    std::string name;
    std::string account;
    Row depends_on;
    std::string workspace;  // Its own choice, if it has made one.
    std::string check;
    bool edits = false;     // It may change files.
    bool scripted = false;  // A command, which cannot be told what to put right.
    bool full = false;      // Its writes are not confined.
    Row allowed_tools;
    Row rivals;            // Only one of it and these may be accepted.
    std::string teammate;  // Its conversation knows one folder, so all its tasks should get that.
    std::string title;
    SQUADS_SPARSE_FIELDS(name, account, depends_on, workspace, check, edits, scripted, full,
                         allowed_tools, rivals, teammate, title)
};

struct ArrangeRequest {
    std::filesystem::path project;
    std::filesystem::path workspace;
    std::string kind;  // For the tasks that have made no choice.
    std::string check_command;
    bool fix_check = false;
    size_t parallel = 0;
    std::vector<WorkTask> tasks;  // Each after its dependencies.
    bool open = false;            // More will come. Each time, only their placements are used.
    SQUADS_FIELDS(project, workspace, kind, check_command, fix_check, parallel, tasks, open)
};

struct Arrangement {
    Json settings;                                // The plugin's own, for `open`.
    std::map<std::string, Placement> placements;  // A task without one runs as if there were none.
    SQUADS_FIELDS(settings, placements)
};

struct OpenedRun {
    std::string id;
    std::string headline;  // The beginning of what the user asked for, or else the target.
    std::filesystem::path workspace;
    std::filesystem::path artifact_dir;
    std::filesystem::path keep;  // A folder that lasts until the run has completed.
    Json settings;
    SQUADS_FIELDS(id, headline, workspace, artifact_dir, keep, settings)
};

struct Turn {
    WorkTask task;
    Placement placement;
    int attempt = 1;
    bool answered = false;  // An earlier runner saw its agent finish, so `finish` follows `enter`.
    bool failed = false;    // For `finish`: there is work to save, and none to judge.
    SQUADS_FIELDS(task, placement, attempt, answered, failed)
};

struct Entered {
    std::filesystem::path directory;
    std::string briefing;  // Added to the agent's standing instructions.
    std::string remark;    // Added to its prompt.
    std::optional<Failure> failure;
    SQUADS_SPARSE_FIELDS(directory, briefing, remark, failure)
};

// The answer of a workspace's `finish`, and the data of a task's `judge`.
struct Judgement {
    std::optional<Failure> failure;  // With `evidence`, the work goes back to be done again.
    Row send_back;                   // The ancestors that it goes to, if not to the task itself.
    std::optional<Receipt> receipt;
    std::vector<Order> orders;  // Not carried out if a later judge has another failure.
    SQUADS_SPARSE_FIELDS(failure, send_back, receipt, orders)
};

// The request of "attempt.run": a shell command, which ends when the attempt is stopped. The call
// then fails. It is confined as the task's agent is, since it may run what that has written.
struct CommandRequest {
    std::string label;  // In the name of its log.
    std::string command;
    std::filesystem::path directory;
    std::int64_t timeout_ms = 0;
    std::map<std::string, std::string> environment;
    Row readable;  // Files outside the project that it needs, should it run in a sandbox.
    SQUADS_FIELDS(label, command, directory, timeout_ms, environment, readable)
};

struct CommandResult {
    int exit_status = 0;
    bool timed_out = false;
    std::string output;  // Both streams; of a long one, the beginning and the end.
    std::string log;     // The file that has it all.
    SQUADS_FIELDS(exit_status, timed_out, output, log)

    bool passed() const { return exit_status == 0 && !timed_out; }
};

// Gathered for a run's summary. Takes a RunReport; its data is an Edits, or null.
inline constexpr const char* edits_topic = "run.edits";

}  // namespace squads
