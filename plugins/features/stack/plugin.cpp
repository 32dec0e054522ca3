#include "control.hpp"
#include "health.hpp"
#include "overview.hpp"

namespace squads::stack {
namespace {

Operation command(const std::string& words, std::string summary, const std::string& example,
                  std::vector<Argument> arguments = {}) {
    return {replace_all(words, " ", "."),
            "",
            words,
            "Services",
            std::move(summary),
            "squads " + words + example,
            std::move(arguments)};
}

void declare(Plugin& plugin) {
    using enum ArgumentType;
    constexpr const char* names = "stack.names";
    const auto services = [&](const char* help) {
        return Argument{.name = "services", .type = List, .help = help, .completion = names};
    };
    const Argument engine{"engine",
                          "--engine",
                          Text,
                          "ENGINE",
                          "What runs them (usually Docker, if it answers)",
                          false,
                          {"docker", "native"}};
    const Argument wait{"wait", "--wait", Amount, "SECONDS",
                        "For them to be healthy (usually 120)"};
    const std::vector<Argument> checks{
        {"verbose", "-v,--verbose", Flag, "", "Show the logs of those that are not healthy"},
        {"timeout", "--timeout", Amount, "SECONDS", "For all of them together (usually 2)"}};
    const Argument one{
        .name = "service", .help = "Its name", .required = true, .completion = names};
    const Argument lines{"lines", "-n,--tail", Count, "N", "How many lines (usually 50)"};

    plugin.operation(
        command("stack init", "Choose the optional services, and make their passwords",
                " postgres bridge", {services("Usually postgres, redis and bridge"), engine}),
        init);
    plugin.operation(command("stack up", "Start the services, and wait until they are healthy", "",
                             {services("Usually those chosen; others are added"), engine, wait}),
                     up);
    plugin.operation(command("stack down", "Stop the services, and keep their data", "",
                             {services("Usually all")}),
                     down);
    plugin.operation(command("stack status", "Show which services are running", ""), status);
    plugin.operation(command("stack health", "Ask each service how it is", " -v", checks), health);
    plugin.operation(command("health", "Check the services that are in use", "", checks), health);
    plugin.operation(command("stack env", "Print the services' variables, for a shell", ""),
                     exports);
    plugin.operation(
        command("stack logs", "Show the end of a service's log", " postgres -n 100", {one, lines}),
        logs);
    plugin.operation({service::settings_operation}, settings);
    plugin.operation({names}, service_names);
}

}  // namespace
}  // namespace squads::stack

SQUADS_PLUGIN(plugin, "stack", "feature", SQUADS_VERSION,
              "Starts, stops and checks the optional services") {
    squads::stack::declare(plugin);
}
