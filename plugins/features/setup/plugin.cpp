#include <squads/plugin.hpp>
#include <squads/squad.hpp>
#include <squads/support/trust.hpp>

#include "backends.hpp"
#include "doctor.hpp"
#include "settings.hpp"

SQUADS_PLUGIN(plugin, "setup", "feature", SQUADS_VERSION, "Checks and sets up the installation") {
    using namespace squads;
    using namespace squads::setup;
    plugin.operation({"setup.doctor", "", "doctor", "Set-up", "Check that a run could start here",
                      "squads doctor"},
                     doctor);
    plugin.operation({"setup.backends", "", "backends", "Set-up",
                      "Show the assistants, what each can do and who uses it", "squads backends"},
                     list_backends);
    plugin.operation({"setup.set",
                      "",
                      "config set",
                      "Set-up",
                      "Change the backend, the check command, or how worktrees are set up",
                      "squads config set backend claude,codex --squad engineering",
                      {{.name = "key",
                        .help = "What to set",
                        .required = true,
                        .choices = {"backend", "check", "setup", "copy", "workspace"}},
                       {.name = "value",
                        .help = "For backend and copy, one or several with commas between",
                        .required = true,
                        .completion = "setup.backend_names"},
                       squad_option("In this squad's SQUAD.md, not in .squad/config.yaml"),
                       {"user", "--user", ArgumentType::Flag, "", "In ~/.squad/config.yaml"}}},
                     set_config);
    plugin.operation({"setup.backend_names"}, backend_names);
    plugin.operation({"setup.to_trust", trust_topic}, config_to_trust);
}
