#include "launch.hpp"

#include <squads/support/assistant.hpp>

namespace squads::pi {
namespace {

constexpr const char* extension =
#include "extension.js.inc"
    ;
constexpr const char* desk_client =
#include "desk.js.inc"
    ;

}  // namespace

Launch launch_for(const AttemptSpec& spec) {
    Launch launch{.argv = {"pi", "--mode", "rpc", "--extension", spec.scratch + "/squads.js"},
                  .environment = {{"SQUADS_PI_BRIEFING", spec.scratch + "/briefing.md"},
                                  {"SQUADS_PI_DESK", spec.desk},
                                  {"SQUADS_PI_TOOLS", ""},
                                  {"PI_SKIP_VERSION_CHECK", "1"}},
                  .files = {{"squads.js", extension},
                            {"desk.js", desk_client},
                            {"briefing.md", spec.briefing}},
                  .keep_input_open = true,
                  .writable = {own_folder("PI_CODING_AGENT_DIR", ".pi/agent") + "/",
                               own_folder("PI_CODING_AGENT_SESSION_DIR", ".pi/agent") + "/"}};
    // Its auth.json can name commands, so it is among what cannot be written.
    launch.needs = needs_of_any_provider();
    launch.needs.settings = {launch.writable[0] + "*.json", launch.writable[0] + "*.md"};
    launch.needs.variables.emplace_back("PI_*");
    const auto add = [&](const Row& more) {
        launch.argv.insert(launch.argv.end(), more.begin(), more.end());
    };
    if (!spec.model.empty()) {
        add({"--model", spec.model});
    }
    if (spec.equipment && !spec.equipment->effort.empty()) {
        add({"--thinking", spec.equipment->effort == "max" ? "xhigh" : spec.equipment->effort});
    }
    if (!spec.conversation.empty()) {
        add({"--session", spec.conversation});
    }
    if (spec.permissions == Permissions::Read) {
        const ShellGrants grants(spec);
        const bool has_shell = grants.any || !grants.exact.empty() || !grants.prefixes.empty();
        // A project's extensions are programs, and so are the packages that it has pi install.
        add({"--no-extensions", "--offline", "--no-builtin-tools"});
        launch.environment["SQUADS_PI_TOOLS"] =
            has_shell ? "read,grep,find,ls,bash" : "read,grep,find,ls";
    }
    return launch;
}

}  // namespace squads::pi
