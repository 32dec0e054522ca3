#include <squads/plugin.hpp>
#include <squads/squad.hpp>

#include "history.hpp"
#include "lifecycle.hpp"
#include "listing.hpp"
#include "load.hpp"
#include "summary.hpp"
#include "workers.hpp"

namespace squads::sessions {
namespace {

using enum ArgumentType;

constexpr const char* group = "Sessions";

void declare_views(Plugin& plugin) {
    const Argument verbose{"verbose", "-v,--verbose", Flag, "", "With heartbeats and cost"};
    plugin.operation({"sessions.list",
                      "",
                      "sessions",
                      group,
                      "List the assistants that are running",
                      "squads sessions -v",
                      {verbose}},
                     list_sessions);
    plugin.operation(
        {"sessions.history",
         "",
         "sessions history",
         group,
         "Count the last days' sessions",
         "squads sessions history -d 30",
         {{"days", "-d,--days", Count, "N", "How far back, today included (usually 7)"},
          squad_option()}},
        history);
    plugin.operation({"sessions.summary",
                      "",
                      "sessions summary",
                      group,
                      "Sum up a session, from fresh memory or from JSON",
                      "squads sessions summary -f data.json",
                      {{"data", "-d,--data", Text, "JSON", "What to lay out"},
                       {"file", "-f,--file", Text, "PATH", "The same, from a file"}}},
                     summarise);
    plugin.operation({"workers.list",
                      "",
                      "workers",
                      group,
                      "List assistants, runs, servers and tasks, or end one",
                      "squads workers -k 12345",
                      {verbose, {"kill", "-k,--kill", Text, "PID", "End this one, or this run"}}},
                     list_workers);
    plugin.operation({"sessions.brief"}, brief);
    plugin.operation({"workers.load"}, measure_load);
}

void declare_lifecycle(Plugin& plugin) {
    const Argument quiet{"quiet", "-q,--quiet", Flag, "", "Print nothing"};
    plugin.operation({"sessions.start",
                      "",
                      "session start",
                      group,
                      "Register the calling assistant's session",
                      "squads session start -s engineering",
                      {squad_option("Its squad (usually that of the folder)"), quiet}},
                     start_session);
    plugin.operation({"sessions.stop",
                      "",
                      "session stop",
                      group,
                      "Record that it has ended",
                      "squads session stop -q",
                      {quiet}},
                     stop_session);
    plugin.operation({"sessions.heartbeat",
                      "",
                      "session heartbeat",
                      group,
                      "Record that it is still in use",
                      "squads session heartbeat -q",
                      {quiet}},
                     heartbeat);
    plugin.operation({"sessions.attend"}, attend);
}

}  // namespace
}  // namespace squads::sessions

SQUADS_PLUGIN(plugin, "sessions", "feature", SQUADS_VERSION, "Finds the running assistants") {
    squads::sessions::declare_views(plugin);
    squads::sessions::declare_lifecycle(plugin);
}
