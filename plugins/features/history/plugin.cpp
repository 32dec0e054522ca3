#include <squads/plugin.hpp>
#include <squads/stories.hpp>

#include "logs.hpp"
#include "records.hpp"

namespace squads::history {
namespace {

Reply after_run(const Host& host, const EndedRun& ended) {
    // A planning run's turn comes with its record, which decides among which logs it counts.
    if (ended.target != planning_target) {
        retain_logs(host, ended.project);
    }
    return {};
}

void declare(Plugin& plugin) {
    constexpr const char* group = "Tickets and plans";
    plugin.operation(
        {"history.runs",
         "",
         "plan runs",
         group,
         "List the planning runs, with their tokens and outcomes",
         "squads plan runs",
         {{"limit", "-l,--limit", ArgumentType::Count, "N", "How many (usually 20; 0 is all)"}}},
        list_records);
    plugin.operation({"history.replay",
                      "",
                      "plan replay",
                      group,
                      "Show what happened in a planning run",
                      "squads plan replay last",
                      {{.name = "run", .help = "An id, the beginning of one, or `last`"}}},
                     replay);
    plugin.operation({"history.record"}, show_record);
    plugin.operation({"history.keep"}, keep_record);
    plugin.operation({"history.retain", ended_topic}, after_run);
}

}  // namespace
}  // namespace squads::history

SQUADS_PLUGIN(plugin, "history", "feature", SQUADS_VERSION,
              "Keeps the records of planning runs, and bounds the event logs of all runs") {
    squads::history::declare(plugin);
}
