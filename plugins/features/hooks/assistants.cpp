#include "assistants.hpp"

#include <fmt/format.h>

#include <map>
#include <squads/support/text.hpp>

namespace squads::hooks {

const std::vector<Assistant>& assistants() {
    static const auto table = from_text<std::vector<Assistant>>(
#include "assistants.json.inc"
    );
    return table;
}

std::vector<std::string> assistant_names() {
    std::vector<std::string> names;
    for (const Assistant& assistant : assistants()) {
        names.push_back(assistant.name);
    }
    return names;
}

const Assistant& assistant_named(std::string_view name) {
    const auto found = std::ranges::find(assistants(), name, &Assistant::name);
    if (found == assistants().end()) {
        throw invalid("usage", fmt::format("unknown assistant '{}'", name),
                      suggest(name, assistant_names()));
    }
    return *found;
}

Folder user_folder(const Assistant& assistant, const fs::path& home) {
    for (const auto& [variable, below] : assistant.overrides) {
        if (const std::string value = environment(variable.c_str()); !value.empty()) {
            // A quoted or configured "~/x" reaches us unexpanded.
            return {value.starts_with("~/") ? home / value.substr(2) : fs::absolute(value), below};
        }
    }
    return {home, assistant.user_folder};
}

bool is_present(const Assistant& assistant, const fs::path& home) {
    const Folder folder = user_folder(assistant, home);
    return is_folder(folder.base / folder.below) ||
           std::ranges::any_of(assistant.programs, [](const std::string& program) {
               return find_program(program).has_value();
           });
}

std::string_view skill_text(const std::string& name) {
    constexpr const char* squad =
#include "skill.md.inc"
        ;
    constexpr const char* team =
#include "team.md.inc"
        ;
    constexpr const char* swarm =
#include "swarm.md.inc"
        ;
    const std::map<std::string, std::string_view> skills{
        {"squad", squad}, {"team", team}, {"swarm", swarm}};
    return skills.at(name);
}

std::string script_text(const Assistant& assistant, const std::vector<std::string>& programs) {
    constexpr const char* prelude =
#include "prelude.js.inc"
        ;
    constexpr const char* opencode =
#include "opencode.js.inc"
        ;
    constexpr const char* pi =
#include "pi.js.inc"
        ;
    const std::map<std::string, std::string> scripts{{"opencode.js", opencode}, {"pi.js", pi}};
    return replace_all(replace_all(scripts.at(assistant.script), "// {{prelude}}\n", prelude),
                       "{{programs}}", to_text(programs));
}

}  // namespace squads::hooks
