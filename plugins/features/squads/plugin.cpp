#include <squads/plugin.hpp>
#include <squads/support/trust.hpp>

#include "detect.hpp"
#include "environment.hpp"
#include "goal_commands.hpp"
#include "init.hpp"
#include "listing.hpp"
#include "planning.hpp"
#include "settings.hpp"

namespace squads::roster {
namespace {

using enum ArgumentType;

Reply all_squads(const Host& host, const SquadName& request) {
    return {.data = Project(host).summaries(request.squad)};
}

Reply squad_names(const Host& host, const Nothing&) {
    return {.data = Project(host).squad_names()};
}

void declare_goals(Plugin& plugin) {
    const Argument index{
        .name = "index", .help = "The goal's number in `squads goal list`", .required = true};
    plugin.operation(
        {"goals.list",
         "",
         "goal list",
         "Squads",
         "List the open goals",
         "squads goal list engineering",
         {squad_argument(false), {"all", "-a,--all", Flag, "", "Include completed goals"}},
         {"goal", "goals"}},
        list_goals);
    plugin.operation(
        {"goals.set",
         "",
         "goal set",
         "Squads",
         "Add a goal",
         R"(squads goal set engineering "Halve the build time" -m build_secs)",
         {squad_argument(true),
          {.name = "text", .value_name = "GOAL", .help = "What to achieve", .required = true},
          {"metrics", "-m,--metric", List, "NAME", "What to measure it by; may be repeated"}},
         {"goal add"}},
        set_goal);
    plugin.operation(
        {"goals.progress",
         "",
         "goal progress",
         "Squads",
         "Note how far a goal has come",
         R"(squads goal progress engineering 1 "9 min to 6")",
         {squad_argument(true),
          index,
          {.name = "text", .type = Words, .help = "It replaces the last note", .required = true}}},
        note_goal_progress);
    plugin.operation({"goals.complete",
                      "",
                      "goal complete",
                      "Squads",
                      "Mark a goal as done",
                      "squads goal complete engineering 1",
                      {squad_argument(true), index}},
                     complete_goal);
}

void declare_squads(Plugin& plugin) {
    plugin.operation(
        {"squads.init",
         "",
         "init",
         "Squads",
         "Give this project its first squad",
         "squads init -t minimal",
         {{.name = "starter",
           .flags = "-t,--template",
           .value_name = "NAME",
           .help = "Three agents in a pipeline, or one",
           .choices = {"default", "minimal"}},
          {"dryRun", "-d,--dry-run", Flag, "", "Only say what it would do"},
          {"tracker", "--tracker", Text, "TYPE", "github, jira, azure or none"},
          {"trackerWorkspace", "--tracker-workspace", Text, "NAME",
           "GitHub's owner, Azure's organization, or Jira's site"},
          {"trackerProject", "--tracker-project", Text, "NAME", "The repository or project there"},
          {"planner", "--planner", Text, "PROVIDER", "Plan with anthropic, openai or google"},
          {"noPlanner", "--no-planner", Flag, "", "Have `new-plan` call no model"},
          {"name", "--name", Text, "NAME", "The project's name"},
          {"language", "--language", Text, "NAME", "Its main language"},
          {"yes", "-y,--yes,--skip-secrets-prompt", Flag, "", "Accepted; it asks nothing anyway"}}},
        init);
    plugin.operation({"squads.environments",
                      "",
                      "env list",
                      "Squads",
                      "List each squad's models, servers, skills and budget",
                      "squads env list",
                      {},
                      {"env"}},
                     list_environments);
    plugin.operation({"squads.environment",
                      "",
                      "env show",
                      "Squads",
                      "Show what a squad's agents are given",
                      "squads env show engineering",
                      {squad_argument(true)}},
                     show_environment);
    plugin.operation({"squads.detect",
                      "",
                      "detect-squad",
                      "Squads",
                      "Print the squad that this folder belongs to",
                      "squads detect-squad src/api",
                      {{.name = "folder", .help = "Another folder or file of the project"}}},
                     detect_squad);

    plugin.operation({"squads.list", catalog::list_topic}, list_squads);
    plugin.operation({"squads.find", catalog::find_topic}, find_target);
    plugin.operation({"squads.caps", caps_topic}, squad_caps);
    plugin.operation({"squads.to_trust", trust_topic}, servers_to_trust);
    plugin.operation({"squads.set"}, set_squad_key);
    plugin.operation({"squads.plan"}, plan_squad);
    plugin.operation({"squads.specialists"}, specialists);
    plugin.operation({"squads.show"}, show_target);
    plugin.operation({"squads.validate"}, validate_target);
    plugin.operation({"squads.all"}, all_squads);
    plugin.operation({"squads.names"}, squad_names);
}

}  // namespace
}  // namespace squads::roster

SQUADS_PLUGIN(plugin, "squads", "feature", SQUADS_VERSION,
              "Reads squads, agents and goals, and plans their runs") {
    squads::roster::declare_squads(plugin);
    squads::roster::declare_goals(plugin);
}
