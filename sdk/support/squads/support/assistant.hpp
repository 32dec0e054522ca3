// What the backends of assistants have in common.
#pragma once

#include <squads/backend.hpp>
#include <squads/support/lines.hpp>
#include <squads/support/node.hpp>

namespace squads {

// An assistant's output as JSON events. Lines that are not JSON objects are passed over.
class EventStreams {
public:
    using Receive = std::function<void(Stream from, Node event)>;

    void feed(Stream from, std::string_view bytes, const Receive& receive);
    void finish(const Receive& receive);

    // The end of its stderr.
    std::string errors() const { return errors_.text(); }

    // For when it has ended without saying how the task went.
    Failure crash(std::string_view assistant, int exit_status) const;

private:
    LineSplitter output_;
    LineSplitter transcript_;
    Tail errors_;
};

// Tells a provider's error by its HTTP status, which may be 0, and by its words.
Failure provider_failure(std::int64_t status, std::string_view text, std::string_view login_hint);

// A tool call by the most telling of its arguments, with a path shown from the workspace.
ToolCall describe_call(const AttemptSpec& spec, const std::string& tool, Node arguments);

// The rules in `allowedTools`. One entry may hold several: "Read, Bash(git log *)".
Row rules_of(const AttemptSpec& spec);

// The shell commands that an agent's level and rules allow.
struct ShellGrants {
    bool any = false;
    Row exact;
    Row prefixes;  // Each alone, or with arguments after it.

    explicit ShellGrants(const AttemptSpec& spec);

    // Unless it is granted as it stands, it must be one plain command.
    bool allow(std::string_view command) const;
};

// The command with what is inside its quotes blanked out.
std::string outside_quotes(std::string_view command);

// Whether a command runs one program, and substitutes and redirects nothing.
bool is_one_plain_command(std::string_view command);

// Names the setting that would have allowed a call.
Denial shell_denial(const AttemptSpec& spec, const ToolCall& call);
Denial write_denial(const AttemptSpec& spec, const ToolCall& call);

// A rule for a command, as `allowedTools` and Claude Code spell it.
std::string shell_rule(std::string command, std::string_view ending);

// For an assistant that has no place for standing instructions. It never begins with the user's
// text, so a leading "/" or "!" is no command.
std::string prompt_with_briefing(const Start& start);

// A folder of the assistant's: that which a variable names, else this one in the home folder.
std::string own_folder(const char* variable, std::string_view in_home);

// Of an assistant that can use any provider's models.
Needs needs_of_any_provider();

std::string new_uuid();

}  // namespace squads
