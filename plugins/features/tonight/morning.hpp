// The morning's report: a view of the journal, so it can be made at any time and after any end.
#pragma once

#include "night.hpp"

namespace squads::tonight {

enum class Ending { Running, NoWorkLeft, CostCap, StopTime, Stopped, Killed, Failed };
SQUADS_ENUM(Ending, "running", "no_work_left", "cost_cap", "stop_time", "stopped", "killed",
            "failed")

enum class Outcome {
    NotStarted,
    Working,
    Waiting,
    Reached,
    NoProgress,
    RoundLimit,
    Failed,
    Unfinished
};
SQUADS_ENUM(Outcome, "not_started", "working", "waiting", "reached", "no_progress", "round_limit",
            "failed", "unfinished")

struct GoalReport {
    std::string title;
    Outcome outcome = Outcome::NotStarted;
    size_t rounds = 0;  // That were begun.
    size_t commits = 0;
    double cost_usd = 0;
    std::string said;  // The first line of its last answer.
    std::optional<std::int64_t> retry_at;
    SQUADS_FIELDS(title, outcome, rounds, commits, cost_usd, said, retry_at)
};

struct Restart {
    std::string task;
    std::int64_t at = 0;
    std::string after;  // An error code.
    std::string backend;
    SQUADS_FIELDS(task, at, after, backend)
};

struct MorningReport {
    std::string id;
    RunStatus status = RunStatus::Running;
    Ending ending = Ending::Running;
    std::int64_t started_at = 0;
    std::int64_t stop_at = 0;
    std::int64_t last_event_at = 0;
    double cost_cap = 0;
    double cost_usd = 0;
    bool cost_estimated = false;
    std::vector<GoalReport> goals;
    std::vector<TaskReport> results;
    std::vector<Restart> restarts;
    Row notices;  // About the night as a whole.
    Edits edits;
    fs::path project;
    fs::path report_path;
    fs::path log_path;
    SQUADS_FIELDS(id, status, ending, started_at, stop_at, last_event_at, cost_cap, cost_usd,
                  cost_estimated, goals, results, restarts, notices, edits, project, report_path,
                  log_path)
};

MorningReport report_on(const Host& host, const Night& night);

}  // namespace squads::tonight
