// A night as the journal has it: one run, whose tasks' names say which goal and round they serve.
// There is no other record, so nothing can disagree with the journal after a crash.
#pragma once

#include <squads/attempt.hpp>
#include <squads/host.hpp>
#include <squads/orders.hpp>
#include <squads/plan.hpp>
#include <squads/report.hpp>
#include <squads/support/files.hpp>

namespace squads::tonight {

inline constexpr const char* night_target = "tonight";
inline constexpr int most_rounds = 10;

// Each task has these, so the plan holds the night's terms and its agents can read them.
inline constexpr const char* stop_variable = "SQUADS_STOP_AT";
inline constexpr const char* cap_variable = "SQUADS_COST_CAP";

// "goal2.round1.builder"
struct TaskName {
    int goal = 0;  // Its place in the night, from 1.
    int round = 0;
    std::string agent;

    static std::optional<TaskName> parse(const std::string& name);
    std::string text() const;
};

// One run of a squad at one goal.
using Round = std::vector<TaskReport>;

struct Pursuit {
    std::vector<Round> rounds;
    // When it is to be taken up again, if time can mend what stopped it.
    std::optional<std::int64_t> retry_at;

    // The first task of its last round that has not completed, or null. A round is a chain.
    const TaskReport* next_task() const;

    // Its first task is paused until the goals before it leave a slot.
    bool is_queued() const;
    bool is_under_way() const;
    bool has_completed_round() const;
    bool has_progressed() const;  // In its last round.
    // Of the latest task that has one.
    std::string last_answer() const;
    bool is_said_reached() const;
    bool wants_round() const;
};

struct Night {
    RunReport run;
    std::vector<Pursuit> goals;  // The most urgent first.
    std::int64_t started_at = 0;
    std::int64_t stop_at = 0;
    double cost_cap = 0;

    // Nothing if the run is no night.
    static std::optional<Night> load(const Host& host, const std::string& id);

    std::int64_t wrap_up_at() const;
    fs::path log_path() const;
    fs::path report_path() const;
};

// The project's latest, or its latest that is running.
std::optional<Night> latest_night(const Host& host, bool running, const std::string& except = {});

// Throws if one is running, other than `own`.
void refuse_second_night(const Host& host, const std::string& own = {});

std::vector<RunEvent> events_of(const Host& host, const Night& night, std::int64_t after);

fs::path outputs_folder(const fs::path& project);

// Makes that folder, hidden from git, and waits for its lock.
Descriptor lock_outputs(const fs::path& project);

bool has_ended(const TaskReport& task);
std::optional<FailureKind> failure_of(const TaskReport& task);

}  // namespace squads::tonight
