#include <squads/plugin.hpp>

#include "backends.hpp"
#include "doctor.hpp"

SQUADS_PLUGIN(plugin, "setup", "feature", SQUADS_VERSION, "Checks and sets up the installation") {
    using namespace squads;
    using namespace squads::setup;
    plugin.operation({"setup.doctor",
                      "",
                      "doctor",
                      "Set-up",
                      "Check that a run could start here",
                      "squads doctor --fix",
                      {{"fix", "--fix", ArgumentType::Flag, "",
                        "Mend what can be mended without losing anything"},
                       {"offline", "--offline", ArgumentType::Flag, "", "Ask no server"},
                       {"on", "--on", ArgumentType::Text, "NAME",
                        "Check only this executor, such as ssh or slurm"}}},
                     run_doctor);
    plugin.operation({"setup.backends", "", "backends", "Set-up",
                      "Show the assistants, what each can do and who uses it", "squads backends"},
                     list_backends);
    plugin.operation({"setup.backend_names"}, backend_names);
}
