// Our three permission levels, in Claude Code's flags and rules.
#pragma once

#include <squads/attempt.hpp>

namespace squads::claude {

std::vector<std::string> permission_arguments(const AttemptSpec& spec);

// Whether a `read` agent may try this shell command: a single one that its allowedTools name. It is
// granted nothing, so Claude Code must also find the command read-only. We ask as well because a
// rule in the user's own settings could otherwise grant it anything.
bool may_inspect_with(const AttemptSpec& spec, std::string_view command);

// With someone to ask, Claude Code asks about `cd sub && CI=1 make` though a rule names its second
// part, which it otherwise runs. True for such a command, if all its parts are granted.
bool is_granted_after_cd(const AttemptSpec& spec, std::string_view command);

// False for a write that Landlock would refuse even after a yes.
bool is_worth_asking(const AttemptSpec& spec, const ToolCall& call);

// With the setting that would have allowed it.
Denial denial_of(const AttemptSpec& spec, const ToolCall& call);

}  // namespace squads::claude
