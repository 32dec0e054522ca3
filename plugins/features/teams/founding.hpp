// The pieces of a team's plan, and the start of a team that stays open.
#pragma once

#include "crew.hpp"
#include "settings.hpp"

namespace squads::teams {

// The teammate's own choice, over its specialist's.
struct Choice {
    Row backends;
    std::string model;
    SQUADS_FIELDS(backends, model)
};

// `backends` is as --backend has them: "claude,codex".
Choice read_choice(const std::optional<std::string>& backends, const std::string& model);

Micros read_budget(double usd);

std::vector<PlanTask> load_specialists(const Host& host);
const PlanTask* find_specialist(std::span<const PlanTask> specialists, std::string_view name);
const PlanTask& specialist_named(std::span<const PlanTask> specialists, const std::string& name);

// Without a specialist, it is a generalist that may edit.
PlanTask make_teammate(const std::string& name, const PlanTask* specialist, const Choice& choice);

// The first piece of its prompt is the description. Without a title, that gives it one.
PlanTask make_task(const std::string& name, const std::string& title,
                   const std::string& description, bool with_goal = false);

// Whether a prompt is one that a teammate is given.
bool is_teammates_prompt(std::string_view text);

// All but its tasks and its budget. `check` replaces the project's command.
Plan team_plan(const Host& host, const Settings& settings, const char* target,
               const std::optional<std::string>& check = {});

struct Founding {
    std::vector<PlanTask> tasks;
    std::optional<double> budget;
    std::string goal;
};

// Starts it in the background, and adds to `shown` what the user has to know of it.
Crew found_team(const Host& host, const Settings& settings, Founding founding, View& shown);

// Held from looking for the current team to changing it, so that two commands make one team.
Descriptor lock_teams(const Host& host);

}  // namespace squads::teams
