#include <squads/plugin.hpp>
#include <squads/squad.hpp>

#include "audit.hpp"
#include "editing.hpp"
#include "showing.hpp"

namespace squads::config {
namespace {

Argument key_argument(const char* help, bool required = true) {
    return {.name = "key", .help = help, .required = required, .completion = "config.keys"};
}

void declare_commands(Plugin& plugin) {
    const Argument user{"user", "--user", ArgumentType::Flag, "", "In ~/.squad/config.yaml"};
    const Argument squad = squad_option("For backend: in this squad's SQUAD.md");
    plugin.operation({"config.show",
                      "",
                      "config show",
                      "Set-up",
                      "Show the settings, and where each comes from",
                      "squads config show planner",
                      {key_argument("Only this key, or those below it", false),
                       {"all", "-a,--all", ArgumentType::Flag, "", "Also those that are not set"},
                       squad,
                       user}},
                     show_values);
    plugin.operation({"config.get",
                      "",
                      "config get",
                      "Set-up",
                      "Print one setting's value",
                      "squads config get budget.daily",
                      {key_argument("What to print"), squad, user}},
                     get_value);
    plugin.operation({"config.set",
                      "",
                      "config set",
                      "Set-up",
                      "Change a setting in .squad/config.yaml",
                      "squads config set backend claude,codex --squad engineering",
                      {key_argument("What to set"),
                       {.name = "value",
                        .help = "A list has commas between its items",
                        .completion = "setup.backend_names"},
                       squad,
                       user}},
                     set_value);
    plugin.operation({"config.unset",
                      "",
                      "config unset",
                      "Set-up",
                      "Remove a setting, or a group of them",
                      "squads config unset tracker",
                      {key_argument("What to remove"), squad, user}},
                     unset_value);
}

}  // namespace
}  // namespace squads::config

SQUADS_PLUGIN(plugin, "config", "feature", SQUADS_VERSION,
              "Shows, checks and changes config.yaml") {
    using namespace squads::config;
    declare_commands(plugin);
    plugin.operation({"config.schema"}, describe_schema);
    plugin.operation({"config.read"}, read_text);
    plugin.operation({"config.save"}, save_text);
    plugin.operation({"config.keys"}, key_names);
    plugin.operation({"config.checks", squads::doctor::topic}, check_files);
    plugin.operation({"config.to_trust", squads::trust_topic}, items_to_trust);
}
