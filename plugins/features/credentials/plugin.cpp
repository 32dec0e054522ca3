#include <squads/plugin.hpp>

#include "auth.hpp"
#include "checks.hpp"
#include "run_setup.hpp"
#include "secrets.hpp"

namespace squads::credentials {
namespace {

Argument service_argument(const char* help, bool required) {
    return {
        .name = "service", .help = help, .required = required, .completion = "secrets.services"};
}

void declare_secrets(Plugin& plugin) {
    const Argument server{"host", "--host", ArgumentType::Text, "URL",
                          "Only the one for this server"};
    plugin.operation({"secrets.list", "", "secrets list", "Set-up",
                      "List your keys and tokens, masked", "squads secrets list"},
                     list_secrets);
    plugin.operation({"secrets.test",
                      "",
                      "secrets test",
                      "Set-up",
                      "Ask each secret's server whether it works",
                      "squads secrets test jira",
                      {service_argument("Only this service's", false), server}},
                     test_secrets);
    plugin.operation(
        {"secrets.remove",
         "",
         "secrets remove",
         "Set-up",
         "Remove a stored secret",
         "squads secrets remove jira",
         {service_argument("The service, or all of `planner` or `tracker`", true), server},
         {"config remove-credential"}},
        remove_secrets);
    plugin.operation({"secrets.store"}, store_secret);
    plugin.operation({"secrets.services"}, service_names);
}

void declare_auth(Plugin& plugin) {
    plugin.operation({"auth.status",
                      "",
                      "auth status",
                      "Set-up",
                      "Show whether Claude runs on your subscription or on a key",
                      "squads auth status",
                      {{"offline", "--offline", ArgumentType::Flag, "", "Do not ask Claude Code"}}},
                     auth_status);
    plugin.operation(
        {"auth.logout",
         "",
         "auth logout",
         "Set-up",
         "Remove the stored Claude token",
         "squads auth logout",
         {{"all", "--all", ArgumentType::Flag, "", "End Claude Code's own login too"}}},
        log_out);
    plugin.operation({"auth.resolve"}, resolve_auth);
}

}  // namespace
}  // namespace squads::credentials

SQUADS_PLUGIN(plugin, "credentials", "feature", SQUADS_VERSION,
              "Keeps secrets, and chooses those that a run is given") {
    using namespace squads::credentials;
    declare_secrets(plugin);
    declare_auth(plugin);
    plugin.operation({"credentials.setup", squads::setup_topic}, setup_for_run);
    plugin.operation({"credentials.trust", squads::trust_topic}, items_to_trust);
    plugin.operation({"credentials.checks", squads::doctor::topic}, check_credentials);
}
