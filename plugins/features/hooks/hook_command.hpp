// The shell command that assistants run for a hook or a status line.
#pragma once

#include <vector>

#include "mark.hpp"

namespace squads::hooks {

struct HookCommand {
    std::string arguments;              // Of `squads hook`.
    std::string project_variable;       // If not empty, it names the folder to start in.
    std::vector<std::string> programs;  // Tried in turn.
};

// It always exits with 0, reads nothing, and prints only what a `squads` that succeeded printed.
std::string command_line(const HookCommand& command, const Additions& additions = {});

// Nothing if command_line() did not write this line.
std::optional<Additions> additions_in(std::string_view line);

}  // namespace squads::hooks
