// Reads what pi-squad, indus-swarms and pi-agent-teams have stored. It writes nothing.
#pragma once

#include <squads/orders.hpp>

#include "settings.hpp"

namespace squads::teams {

struct StoredMember {
    std::string name;
    std::string model;
};

struct StoredTask {
    std::string id;
    std::string title;
    std::string description;
    std::string member;  // Its owner in a team, or its specialist in a squad.
    Row depends;
    std::optional<std::string> result;  // Set if it is finished.
};

struct StoredTeam {
    fs::path folder;
    bool is_squad = false;
    std::string goal;
    fs::path project;
    std::vector<StoredMember> members;
    std::vector<StoredTask> tasks;
    std::vector<Message> notes;
};

// The folders in the usual places that hold one.
std::vector<fs::path> stored_folders(const Places& places, const Settings& settings);

// By its id or the beginning of that, or by the path of its folder or its main file.
fs::path find_stored(const Places& places, const Settings& settings, const std::string& reference);

StoredTeam read_stored(const fs::path& folder);

}  // namespace squads::teams
