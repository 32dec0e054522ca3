// Our hook's entry in an assistant's JSON settings: adding it, and taking it out again.
#pragma once

#include "hook_command.hpp"
#include "settings.hpp"

namespace squads::hooks {

// The settings are {"hooks": {EVENT: [ENTRY]}}, or if grouped {"hooks": {EVENT: [{"hooks":
// [ENTRY]}]}}.
struct EntryShape {
    std::string event;
    bool grouped = false;
    std::string command_key = "command";
    Json options = Json::object();   // The rest of the entry.
    Json required = Json::object();  // Top-level settings without which no hook runs.
    bool comments = false;           // The assistant allows them in this file.
    SQUADS_FIELDS(event, grouped, command_key, options, required, comments)
};

// Both refuse settings that they cannot understand, naming `path` and the line.

// If the entry is there already, only its command is brought up to date.
std::string with_entry(const fs::path& path, const Content& settings, const EntryShape& shape,
                       const HookCommand& command);

// What was added to hold the entry goes with it, unless the user has put it to use.
Content without_entry(const fs::path& path, const Content& settings, const EntryShape& shape);

}  // namespace squads::hooks
