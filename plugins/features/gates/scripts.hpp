// Finding the hooks' scripts, and telling those that need trust.
#pragma once

#include "settings.hpp"

namespace squads::gates {

struct Script {
    std::string event;
    fs::path path;
    std::optional<TrustItem> trust;  // If the project supplies it.
};

// The folder that is named, or else the usual ones, in the order that they are tried.
std::vector<fs::path> hook_folders(const Choices& choices, const Places& places);

// Those of the first folder that has any.
std::vector<Script> find_scripts(const Choices& choices, const Places& places);

// The script itself or its trusted copy. Refuses one that needs trust and lacks it.
fs::path runnable_file(const Script& script, const Places& places);

Row command_for(const fs::path& script);

}  // namespace squads::gates
