#include <squads/plugin.hpp>

#include "approvals.hpp"
#include "history.hpp"
#include "pausing.hpp"
#include "starting.hpp"

namespace squads::runs {
namespace {

using enum ArgumentType;

constexpr const char* group = "Runs";

Argument run_argument(bool required = false) {
    return {.name = "run",
            .help = "An id, the beginning of one, or `last`",
            .required = required,
            .completion = "runs.ids"};
}

// What `run` and `resume` both take.
std::vector<Argument> with_settings(std::vector<Argument> arguments) {
    arguments.insert(
        arguments.end(),
        {{"budget", "--budget", Amount, "USD", "Cap the whole run's spend, resumes included"},
         {.name = "backend",
          .flags = "--backend",
          .value_name = "NAME",
          .help = "Run every agent on this assistant; A,B falls back from one to the next",
          .completion = "setup.backend_names"},

         {"model", "--model", Text, "", "Run every agent on this model"},
         {"timeout", "-t,--timeout", Amount, "MINUTES", "Limit each attempt at a task"},
         {"deadline", "--deadline", Amount, "MINUTES",
          "Stop the run after this long; wait for no quota past it"},
         {"retry", "--retry", Count, "N", "Try a failed task up to N more times"},
         {.name = "parallel",
          .flags = "-p,--parallel",
          .type = Count,
          .value_name = "N",
          .help = "Tasks at once (usually 4; 0 is no limit); of a squad, runs all agents",
          .bare_value = 4},
         {"land", "--land", Flag, "",
          "Land the work if every task completes; a new run gets worktrees"},
         {"squash", "--squash", Flag, "", "Land it as one commit"},
         {"detach", "--detach", Flag, "", "Run in the background, and print the id"}});
    return with_sandbox_flags(std::move(arguments));
}

void declare_starting(Plugin& plugin) {
    std::vector<Argument> arguments = with_settings(
        {{.name = "target",
          .help = "A squad, SQUAD/AGENT, an agent, or a recipe's name or file",
          .required = true,
          .completion = "catalog.names"},
         {.name = "task", .type = Words, .help = "What you want done"},
         {"taskFile", "--task-file", Text, "FILE", "Read the task from a file; - is stdin"},
         {"agent", "-a,--agent", Text, "", "Run only this agent of the squad"},
         {"lead", "-l,--lead", Flag, "", "Let the squad's lead hand work to the others"},
         {"dryRun", "-d,--dry-run", Flag, "", "Show the plan, the prompts and the worst-case cost"},
         {"verbose", "-v,--verbose", Flag, "",
          "Show the plan first; in a dry run, all that agents are given"},
         {"echo", "--echo", Flag, "", "Answer each prompt with itself; run: steps still run"}});
    arguments.insert(
        arguments.end(),
        {{"worktree", "--worktree", Flag, "",
          "Give each task a git worktree, and merge only checked work"},
         {"noWorktree", "--no-worktree", Flag, "", "Edit in place, even if tasks run at once"},
         {"check", "--check", Text, "COMMAND", "Use this as the project's check"},
         {"noCheck", "--no-check", Flag, "", "Run no check"},
         {"fixCheck", "--fix-check", Flag, "",
          "Begin though the check fails: the run is to mend it"},
         {.name = "race",
          .flags = "--race",
          .value_name = "A,B",
          .help = "Give each editing task to these backends; the first to pass wins",
          .completion = "setup.backend_names"},
         {"watch", "--watch", Flag, "", "Run again whenever files change"},
         {"foreground", "-e,-f,--execute,--foreground", Flag, "",
          "Run now, in this terminal (the default)"}});
    plugin.operation({"runs.start", "", "run", group, "Run a squad, an agent or a recipe",
                      R"(squads run feature "add a --verbose flag" --budget 5)", arguments},
                     taking_sandbox_flags<RunRequest, start_run>);
    plugin.operation(
        {"runs.resume", "", "resume", group, "Go on with a run, keeping its finished tasks",
         "squads resume last --budget 10", with_settings({run_argument()})},
        taking_sandbox_flags<RunRequest, resume_run>);
    plugin.operation({"runs.demo", "", "demo", "Set-up", "See a run without an assistant, for free",
                      "squads demo"},
                     demo);
    plugin.operation({"runs.setup", setup_topic}, configured_setup);
    plugin.operation({"runs.caps", caps_topic}, overall_cap);
    plugin.operation({"runs.explain_demo"}, explain_demo);
    plugin.operation({"runs.announce_watch"}, announce_watch);
    plugin.operation({"runs.run_on_change"}, run_on_change);
}

void declare_history(Plugin& plugin) {
    plugin.operation({"runs.list",
                      "",
                      "runs",
                      group,
                      "List this project's runs, newest first",
                      "squads runs -l 30",
                      {{"limit", "-l,--limit", Count, "N", "How many (usually 10; 0 is all)"}}},
                     list_runs);
    plugin.operation({"runs.show",
                      "",
                      "runs show",
                      group,
                      "Show where a run stands",
                      "squads runs show last",
                      {run_argument()}},
                     show_run);
    plugin.operation(
        {"runs.logs",
         "",
         "logs",
         group,
         "Print a run's results, or what its agents did",
         "squads logs last reviewer",
         {run_argument(),
          {.name = "task", .help = "Only this task"},
          {"events", "--events", Flag, "", "Print what happened instead of the results"},
          {"follow", "-f,--follow", Flag, "", "The same, and keep printing until the run ends"}}},
        logs);
    plugin.operation({"runs.attach",
                      "",
                      "attach",
                      group,
                      "Watch a run live; Ctrl-C leaves it running",
                      "squads attach last",
                      {run_argument()}},
                     attach);
    plugin.operation(
        {"runs.steer",
         "",
         "steer",
         group,
         "Send a message to one of a run's agents",
         R"(squads steer last coder "keep the old flag working")",
         {run_argument(true),
          {.name = "task", .help = "The agent's name", .required = true},
          {.name = "message", .type = Words, .help = "What to tell it", .required = true}}},
        steer);
    plugin.operation({"runs.cancel",
                      "",
                      "cancel",
                      group,
                      "Stop a run, and wait until nothing of it is left",
                      "squads cancel last",
                      {run_argument(true)}},
                     cancel);
    const Argument one_task{.name = "task", .help = "Only this task"};
    plugin.operation({"runs.pause",
                      "",
                      "pause",
                      group,
                      "Stop a run's tasks, and hold them",
                      "squads pause last coder",
                      {run_argument(true), one_task}},
                     runs::pause);
    plugin.operation({"runs.unpause",
                      "",
                      "unpause",
                      group,
                      "Let paused tasks go on",
                      "squads unpause last",
                      {run_argument(), one_task}},
                     unpause);
    const Argument asker{.name = "task",
                         .help = "The task or teammate, if more than one is waiting"};
    plugin.operation(
        {"runs.approve",
         "",
         "approve",
         group,
         "Say yes to a step, a plan or a tool that a run asks about",
         "squads approve last deploy",
         {run_argument(),
          asker,
          {.name = "text", .type = Words, .value_name = "REMARK", .help = "For its agent"}}},
        approve);
    plugin.operation({"runs.deny",
                      "",
                      "deny",
                      group,
                      "Say no to it",
                      R"(squads deny last plan "leave the schema alone")",
                      {run_argument(),
                       asker,
                       {.name = "text",
                        .type = Words,
                        .value_name = "FEEDBACK",
                        .help = "With this, a plan is made again"}}},
                     deny);
    plugin.operation({"runs.ids"}, run_ids);
    plugin.operation({"runs.find"}, find_report);
}

}  // namespace
}  // namespace squads::runs

SQUADS_PLUGIN(plugin, "runs", "feature", SQUADS_VERSION, "Starts, follows and resumes runs") {
    squads::runs::declare_starting(plugin);
    squads::runs::declare_history(plugin);
}
