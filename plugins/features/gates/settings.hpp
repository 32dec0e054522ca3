// Which hooks a team has, and what follows when one fails.
#pragma once

#include <map>
#include <squads/support/trust.hpp>

namespace squads::gates {

enum class Event { Idle, TaskCompleted, TaskFailed };
SQUADS_ENUM(Event, "idle", "task_completed", "task_failed")

enum class FailureAction { Warn, Followup, Reopen, ReopenFollowup };
SQUADS_ENUM(FailureAction, "warn", "followup", "reopen", "reopen_followup")

enum class FollowupOwner { Member, Lead, None };
SQUADS_ENUM(FollowupOwner, "member", "lead", "none")

// What is read and what a hook is given are both spelt in two ways. The first wins.
inline constexpr const char* variable_prefixes[] = {"INDUS_TEAMS_", "PI_TEAMS_"};

// Frozen in the team's plan.
struct Settings {
    std::map<std::string, fs::path> scripts;  // By event.
    std::int64_t timeout_ms = 60'000;
    FailureAction failure_action = FailureAction::Warn;
    int max_reopens_per_task = 3;
    FollowupOwner followup_owner = FollowupOwner::Member;
    std::string style = "normal";
    SQUADS_FIELDS(scripts, timeout_ms, failure_action, max_reopens_per_task, followup_owner, style)
};

struct NamedFolder {
    fs::path path;  // Empty if nothing names one.
    bool by_project = false;
};

struct Choices {
    bool enabled = false;
    NamedFolder folder;
    Settings settings;  // Without its scripts.
};

// From the user's config.yaml, the project's and the environment, the later winning.
Choices read_choices(const Places& places);

}  // namespace squads::gates
