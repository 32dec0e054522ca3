// The commands that bring teammates in, answer them and send them away, and those that end a team.
#pragma once

#include "crew.hpp"

namespace squads::teams {

struct SpawnRequest {
    std::string team;
    std::string name;
    Json words;  // A list, or one text with spaces.
    std::optional<std::string> backend;
    std::string model;
    std::string agent;
    std::optional<double> budget;
    bool no_claim = false;
    bool sandbox = false;
    std::string on;
    SQUADS_FIELDS(team, name, words, backend, model, agent, budget, no_claim, sandbox, on)
};

Reply spawn(const Host& host, const SpawnRequest& request);
Reply approve_plan(const Host& host, const TeamRequest& request);
Reply reject_plan(const Host& host, const TeamRequest& request);
Reply change_budget(const Host& host, const TeamRequest& request);

Reply shut_down(const Host& host, const TeamRequest& request);
Reply kill_teammate(const Host& host, const TeamRequest& request);
Reply prune(const Host& host, const TeamRequest& request);
Reply clean_up(const Host& host, const TeamRequest& request);

}  // namespace squads::teams
