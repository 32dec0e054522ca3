// Where each assistant keeps its skills, hooks and MCP servers, as data/assistants.json describes
// it.
#pragma once

#include <squads/support/files.hpp>

#include "hook_entry.hpp"
#include "members.hpp"

namespace squads::hooks {

// An environment variable that moves the user's folder.
struct Override {
    std::string variable;
    std::string below;  // Empty if it names the folder itself.
    SQUADS_FIELDS(variable, below)
};

struct Assistant {
    std::string name;
    std::string title;
    std::vector<std::string> programs;

    std::string user_folder;          // From the home folder.
    std::vector<Override> overrides;  // The first that is set wins.
    std::string project_folder;

    // From either folder. It is settings that get `entry`, or else a copy of `script`.
    std::string hook_file;
    std::optional<EntryShape> entry;
    std::string script;
    std::string prompt_event;  // Like the entry's event, but before each prompt.
    bool status_line = false;

    std::optional<ServerShape> server;  // None if the script brings the tools.
    bool script_commands = false;       // The script brings /team and /swarm.

    std::string project_variable;  // Names the project, if hooks are not started in it.

    // A hook prints JSON with the context at this pointer; with none, the bare context.
    std::string context_at;
    std::string event_at;  // And the name of its event at this one.

    std::string next_step;  // What only the user can do to make a new hook work.
    SQUADS_FIELDS(name, title, programs, user_folder, overrides, project_folder, hook_file, entry,
                  script, prompt_event, status_line, server, script_commands, project_variable,
                  context_at, event_at, next_step)
};

// An assistant's folder, in two parts: tidying up never removes `base`.
struct Folder {
    fs::path base;
    fs::path below;
};

// The first is the one to set up when none is present.
const std::vector<Assistant>& assistants();
std::vector<std::string> assistant_names();
const Assistant& assistant_named(std::string_view name);

Folder user_folder(const Assistant& assistant, const fs::path& home);
bool is_present(const Assistant& assistant, const fs::path& home);

// "squad", "team" or "swarm".
std::string_view skill_text(const std::string& name);

// The assistant's script, set to look for `squads` in these places.
std::string script_text(const Assistant& assistant, const std::vector<std::string>& programs);

}  // namespace squads::hooks
