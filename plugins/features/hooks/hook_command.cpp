#include "hook_command.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>

namespace squads::hooks {
namespace {

// Two programs that both hang still end before the ten seconds that assistants are told to allow.
constexpr int seconds_allowed = 4;

}  // namespace

std::string command_line(const HookCommand& command, const Additions& additions) {
    // The variables have unlikely names because Gemini CLI fills in those that it finds in its
    // environment. `command -p` finds `timeout` whatever PATH holds.
    const std::string script = fmt::format(
        R"(exec </dev/null 2>/dev/null; {}for _sq do _sqout=$(SQUAD_JSON=0 command -p timeout {} )"
        R"("$_sq" hook {}) && printf %s "$_sqout" && break; done; exit 0)",
        command.project_variable.empty()
            ? ""
            : fmt::format(R"(cd "${{{}:-.}}"; )", command.project_variable),
        seconds_allowed, command.arguments);

    // Some assistants use the login shell, which may be fish, so the line is only quoted words.
    // The mark stands where `sh -c` takes the script's name, and so has no effect.
    std::string line = fmt::format("/bin/sh -c {} {}", shell_quote(script), mark_of(additions));
    for (const std::string& program : command.programs) {
        line += " " + shell_quote(program);
    }
    return line;
}

std::optional<Additions> additions_in(std::string_view line) {
    const size_t found = line.find(fmt::format("' {}", mark_of({})));
    if (!line.starts_with("/bin/sh -c '") || found == std::string_view::npos) {
        return std::nullopt;
    }
    return read_mark(split(line.substr(found), ' ').at(1));
}

}  // namespace squads::hooks
