#include <squads/plugin.hpp>

#include "commits.hpp"
#include "dashboard.hpp"
#include "executions.hpp"
#include "status.hpp"
#include "tasks.hpp"

namespace squads::activity {
namespace {

using enum ArgumentType;

constexpr const char* group = "Activity";

Argument verbose(const char* help) {
    return {"verbose", "-v,--verbose", Flag, "", help};
}

Argument days() {
    return {"days", "-d,--days", Count, "N", "How far back, today included (usually 7)"};
}

Reply dashboard_with_sessions(const Host& host, const ViewRequest& request) {
    Reply reply = dashboard(host, request);
    add_sessions(host, reply);
    return reply;
}

void declare_views(Plugin& plugin) {
    plugin.operation({"activity.status",
                      "",
                      "status",
                      group,
                      "Show the squads, or one in full",
                      "squads status engineering",
                      {squad_argument(false), verbose("With agents, goals and the latest notes")}},
                     status);
    const Argument full{"full", "-f,--full", Flag, "",
                        "Ask the tracker for pull requests and issues too"};
    plugin.operation({"activity.dashboard",
                      "",
                      "dash",
                      group,
                      "Show goals beside commits and spend",
                      "squads dash --ceo",
                      {{"ceo", "-c,--ceo", Flag, "", "Only priorities and blockers"},
                       full,
                       verbose("With each squad's goals and commits")},
                      {"dashboard"}},
                     dashboard_with_sessions);
    plugin.operation({"activity.context",
                      "",
                      "context",
                      group,
                      "Print missions, goals and notes, to orient an assistant",
                      R"(squads context -t "build cache")",
                      {squad_option(),
                       {"topic", "-t,--topic", Text, "", "Add what memory holds on this"},
                       verbose("With agents, and every goal")}},
                     context);
    plugin.operation({"activity.results",
                      "",
                      "results",
                      group,
                      "Show what each squad has done toward its goals",
                      "squads results engineering -d 30",
                      {squad_argument(false),
                       days(),
                       verbose("With each goal and its metrics"),
                       full,
                       {.name = "by",
                        .flags = "--by",
                        .help = "With backend or model: how each has done on checked tasks",
                        .choices = {"squad", "backend", "model"}}}},
                     results);
    plugin.operation({"activity.brief"}, brief);
    plugin.operation({"commits.recent"}, recent_commits);
}

void declare_tasks(Plugin& plugin) {
    plugin.operation({"tasks.list",
                      "",
                      "progress",
                      group,
                      "Show tasks under way, and the last day's commits",
                      "squads progress -v",
                      {verbose("More of each")}},
                     show_progress);
    plugin.operation(
        {"tasks.start",
         "",
         "progress start",
         group,
         "Note that a task has begun",
         R"(squads progress start engineering "Fixing CI")",
         {squad_argument(true),
          {.name = "description", .type = Words, .help = "What it is", .required = true}}},
        start_task);
    plugin.operation({"tasks.complete",
                      "",
                      "progress complete",
                      group,
                      "Note that a task has ended",
                      "squads progress complete k3x9a2m",
                      {{.name = "id", .help = "The task's id, or its beginning", .required = true},
                       {"failed", "-f,--failed", Flag, "", "It failed"}}},
                     complete_task);
}

void declare_executions(Plugin& plugin) {
    constexpr auto statuses = enum_names(TaskStatus{});
    plugin.operation({"executions.list",
                      "",
                      "exec list",
                      group,
                      "List agents' executions, newest first",
                      "squads exec list --status failed",
                      {squad_option(),
                       {"agent", "-a,--agent", Text, "", "Only this agent's"},
                       {.name = "status",
                        .flags = "--status",
                        .help = "Only these",
                        .choices = {statuses.begin() + 2, statuses.end()}},
                       {"limit", "-n,--limit", Count, "N", "How many (usually 20; 0 is all)"}},
                      {"exec"}},
                     list_executions);
    plugin.operation(
        {"executions.show",
         "",
         "exec show",
         group,
         "Show one execution",
         "squads exec show last",
         {{.name = "id", .help = "Its id, the beginning of it, or `last`", .required = true}}},
        show_execution);
    plugin.operation({"executions.stats",
                      "",
                      "exec stats",
                      group,
                      "Count executions by agent",
                      "squads exec stats -s engineering",
                      {squad_option()}},
                     execution_stats);
    plugin.operation({"executions.history",
                      "",
                      "history",
                      group,
                      "List the last days' executions",
                      "squads history -d 30 -v",
                      {days(), squad_option(), verbose("With tokens and outcomes")}},
                     history);
    plugin.operation({"executions.all"}, all_executions);
}

}  // namespace
}  // namespace squads::activity

SQUADS_PLUGIN(plugin, "activity", "feature", SQUADS_VERSION, "Shows what squads have been doing") {
    squads::activity::declare_views(plugin);
    squads::activity::declare_tasks(plugin);
    squads::activity::declare_executions(plugin);
}
