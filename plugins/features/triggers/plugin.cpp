#include <squads/plugin.hpp>

#include "commands.hpp"
#include "launcher.hpp"
#include "listing.hpp"
#include "metrics.hpp"
#include "scheduler.hpp"

namespace squads::triggers {
namespace {

using enum ArgumentType;

Operation command(const char* name, const char* words, const char* summary,
                  std::string_view example, std::vector<Argument> arguments = {},
                  Row aliases = {}) {
    return {name,
            "",
            words,
            "Triggers",
            summary,
            std::string(trim(fmt::format("squads {} {}", words, example))),
            std::move(arguments),
            std::move(aliases)};
}

void declare_triggers(Plugin& plugin) {
    const Argument trigger{.name = "name",
                           .help = "The trigger, or SQUAD/NAME",
                           .required = true,
                           .completion = "triggers.names"};
    plugin.operation(command("triggers.list", "trigger list", "List triggers and routines",
                             "engineering", {squad_argument(false)}, {"trigger", "triggers"}),
                     list_triggers);
    plugin.operation(
        command("triggers.sync", "trigger sync",
                "Check the triggers in SQUAD.md, and let them fire", "",
                {{"dryRun", "-d,--dry-run", Flag, "", "Only check them, and list the changes"}}),
        sync_triggers);
    plugin.operation(command("triggers.fire", "trigger fire", "Start a trigger's run now",
                             "cost-alert", {trigger}),
                     fire_trigger);
    plugin.operation(command("triggers.enable", "trigger enable", "Let a trigger fire again",
                             "cost-alert", {trigger}),
                     enable_trigger);
    plugin.operation(command("triggers.disable", "trigger disable", "Keep a trigger from firing",
                             "cost-alert", {trigger}),
                     disable_trigger);
    plugin.operation(
        command("triggers.emit", "trigger emit", "Record an event that triggers may wait for",
                R"(ci.failed "the lint job, on main")",
                {{.name = "name", .help = "The event", .required = true},
                 {.name = "detail", .type = Words, .help = "What the agents are told of it"}}),
        emit_event);
    plugin.operation({"triggers.names"}, trigger_names);
    plugin.operation({"triggers.origins"}, run_origins);
}

void declare_scheduler(Plugin& plugin) {
    const Argument parallel{"parallel", "-p,--parallel", Count, "N",
                            "The most triggered runs at once (usually 4; 0 is no limit)"};
    plugin.operation(
        command("triggers.status", "trigger status", "Show the last tick, and a day's firings", ""),
        show_status);
    plugin.operation(command("triggers.tick", "trigger tick",
                             "Fire the triggers that are due, once", "", {parallel}),
                     tick_once);
    plugin.operation(
        command("triggers.run", "trigger run", "Run the scheduler in the foreground", "--every 10",
                {{"every", "--every", Amount, "SECONDS", "Between ticks (usually 30)"}, parallel}),
        tick_forever);
    plugin.operation(
        command("triggers.unit", "trigger unit", "Print a systemd unit for the scheduler", ""),
        print_unit);
}

void declare_metrics(Plugin& plugin) {
    plugin.operation(command("metrics.set", "metric set",
                             "Record a figure for conditions and goals", "build_secs 84",
                             {{.name = "name", .help = "The metric", .required = true},
                              {.name = "value",
                               .help = "A number; put -- before a negative one",
                               .required = true}}),
                     set_metric);
    plugin.operation(command("metrics.list", "metric list", "List the latest figures", "", {},
                             {"metric", "metrics"}),
                     list_metrics);
}

}  // namespace
}  // namespace squads::triggers

SQUADS_PLUGIN(plugin, "triggers", "feature", SQUADS_VERSION,
              "Starts runs on conditions, schedules and events") {
    squads::triggers::declare_triggers(plugin);
    squads::triggers::declare_scheduler(plugin);
    squads::triggers::declare_metrics(plugin);
}
