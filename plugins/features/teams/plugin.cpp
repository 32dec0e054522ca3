#include <squads/plugin.hpp>

#include "board.hpp"
#include "import.hpp"
#include "mail.hpp"
#include "members.hpp"
#include "staffing.hpp"
#include "status.hpp"
#include "style.hpp"
#include "swarm.hpp"

namespace squads::teams {
namespace {

using enum ArgumentType;
using Arguments = std::vector<Argument>;

constexpr const char* group = "Teams";

// `squads team WORDS`, whose example is given without those first words.
Operation command(const std::string& name, const std::string& words, std::string summary,
                  const std::string& example, Arguments arguments = {}, Row aliases = {}) {
    return {"teams." + name,      "",
            "team " + words,      group,
            std::move(summary),   "squads team " + words + (example.empty() ? "" : " " + example),
            std::move(arguments), std::move(aliases)};
}

Operation on_team(Operation operation) {
    operation.arguments.push_back({.name = "team",
                                   .flags = "--team",
                                   .value_name = "ID",
                                   .help = "This team or swarm, and not the current one",
                                   .completion = "runs.ids"});
    return operation;
}

Argument teammate_argument(bool required = true, const char* help = "A teammate") {
    return {.name = "name", .help = help, .required = required, .completion = "teams.teammates"};
}

Argument task_argument(bool required = true) {
    return {.name = "task", .help = "A task", .required = required, .completion = "teams.tasks"};
}

Argument tasks_argument(const char* help, bool required = true, const char* name = "task") {
    return {.name = name,
            .type = Words,
            .help = help,
            .required = required,
            .completion = "teams.tasks"};
}

Argument message_argument(const char* help = "What to say") {
    return {.name = "message", .type = Words, .help = help, .required = true};
}

Arguments with_assistant(Arguments arguments, const char* budget_help) {
    arguments.insert(arguments.end(),
                     {{.name = "backend",
                       .flags = "--backend",
                       .value_name = "NAME",
                       .help = "The assistant; A,B falls back from one to the next",
                       .completion = "setup.backend_names"},
                      {"model", "--model", Text, "", "The model"},
                      {"budget", "--budget", Amount, "USD", budget_help}});
    return arguments;
}

void declare_swarm(Plugin& plugin) {
    Arguments arguments = with_assistant(
        {{.name = "goal", .type = Words, .help = "What you want done"},
         {"tasks", "--tasks", Text, "FILE", "Take the plan from a JSON or YAML file; - is stdin"},
         {"yes", "-y,--yes", Flag, "", "Carry out the plan without asking"}},
        "Cap the whole swarm's spend (usually 10)");
    arguments.insert(
        arguments.end(),
        {{"parallel", "-p,--parallel", Count, "N", "Tasks at once (usually 4; 0 is no limit)"},
         {"check", "--check", Text, "COMMAND", "Use this as the project's check"},
         {"noCheck", "--no-check", Flag, "", "Run no check"},
         {"fixCheck", "--fix-check", Flag, "",
          "Begin though the check fails: the swarm is to mend it"},
         {"land", "--land", Flag, "", "Land the work if every task completes"},
         {"squash", "--squash", Flag, "", "Land it as one commit"},
         {"detach", "--detach", Flag, "", "Run in the background, and print the id"},
         {"dryRun", "-d,--dry-run", Flag, "", "Show the plan or the planner's prompt, and stop"}});
    plugin.operation({"teams.swarm", "", "swarm", group, "Plan a goal, and have specialists do it",
                      R"(squads swarm "add a REST API for tasks, with tests" --budget 5)",
                      with_sandbox_flags(arguments)},
                     taking_sandbox_flags<SwarmRequest, swarm>);
    plugin.operation({"teams.judge_plan"}, judge_plan);
}

void declare_members(Plugin& plugin) {
    plugin.operation(
        on_team(command(
            "spawn", "spawn", "Add a teammate, and start a team if there is none",
            "alice worktree --backend claude",
            with_assistant(
                {{.name = "name", .help = "Its name; without one, the style picks it"},
                 {.name = "words",
                  .type = Words,
                  .help = "[fresh|branch] [shared|worktree] [plan]"},
                 {"agent", "-a,--agent", Text, "", "Make it this specialist, such as backend"},
                 {"noClaim", "--no-claim", Flag, "", "It takes only the tasks assigned to it"},
                 {"sandbox", "--sandbox", Flag, "", "Confine it, as config's `sandbox` says"},
                 {"on", "--on", Text, "NAME",
                  "Where it runs: local, bubblewrap, docker, podman, ssh or slurm"}},
                "Cap the whole team's spend (usually 20)"))),
        spawn);
    plugin.operation(
        on_team(command("plan_approve", "plan approve", "Let a teammate carry out its plan",
                        "alice", {teammate_argument(false)})),
        approve_plan);
    plugin.operation(
        on_team(command("plan_reject", "plan reject", "Send a teammate's plan back",
                        R"(alice "keep the old API")",
                        {teammate_argument(false),
                         {"message", "", Words, "FEEDBACK", "Without any, the task fails"}})),
        reject_plan);
    plugin.operation(on_team(command("change_budget", "budget", "Show the team's budget, or set it",
                                     "40", {{"budget", "", Amount, "USD", "The new total"}})),
                     change_budget);
    plugin.operation(
        on_team(command("shutdown", "shutdown", "Let teammates finish their tasks and leave", "",
                        {teammate_argument(false, "Only this teammate"),
                         {"noWait", "--no-wait", Flag, "", "Return before they have left"}})),
        shut_down);
    plugin.operation(on_team(command("kill", "kill", "Stop a teammate now, and put its task back",
                                     "alice", {teammate_argument()})),
                     kill_teammate);
    plugin.operation(
        on_team(command("prune", "prune", "Drop the teammates that have left or failed", "")),
        prune);
    plugin.operation(
        on_team(
            command("cleanup", "cleanup", "End the team for good, and remove its worktrees", "",
                    {{"force", "-f,--force", Flag, "", "Stop running tasks, saving their work"}})),
        clean_up);
}

void declare_board(Plugin& plugin) {
    plugin.operation(
        on_team(command(
            "task_add", "task add", "Put a task on the board",
            R"("alice: test the parser" --after 1)",
            {{"text", "", Words, "", "What is to be done; `NAME:` before it assigns it", true},
             {"dependsOn", "--after", List, "TASK", "Wait for these tasks, and get their results"},
             {"owner", "--owner", Text, "NAME", "Assign it to this teammate, or to `none`"},
             {"agent", "-a,--agent", Text, "", "Only this specialist may claim it"},
             {"title", "--title", Text, "", "Its line on the board"},
             {"name", "--name", Text, "", "Its name, in place of the next number"},
             {"check", "--check", Text, "COMMAND", "Accept it only when this passes"},
             {"paused", "--paused", Flag, "", "Hold it until it is resumed"}})),
        add_task);
    plugin.operation(on_team(command("task_list", "task list", "Show the board", "", {},
                                     {"team task ls", "team tasks"})),
                     list_tasks);
    plugin.operation(on_team(command("task_show", "task show", "Show a task and its result", "1",
                                     {task_argument()})),
                     show_task);
    plugin.operation(on_team(command("task_assign", "task assign", "Give a task to a teammate",
                                     "1 bob", {task_argument(), teammate_argument()})),
                     assign_task);
    plugin.operation(on_team(command("task_unassign", "task unassign", "Leave tasks to be claimed",
                                     "1", {tasks_argument("Tasks")})),
                     unassign_task);
    const Arguments link{task_argument(),
                         tasks_argument("The tasks that come first", true, "other")};
    plugin.operation(on_team(command("task_link", "task dep add", "Make a task wait for others",
                                     "2 1", link, {"team task dep"})),
                     link_tasks);
    plugin.operation(on_team(command("task_unlink", "task dep rm", "Stop a task waiting for others",
                                     "2 1", link, {"team task dep remove"})),
                     unlink_tasks);
    plugin.operation(on_team(command("task_links", "task dep ls", "Show what waits for what", "2",
                                     {task_argument(false)}, {"team task dep list"})),
                     list_dependencies);
    const Arguments several{tasks_argument("Tasks, or `all`")};
    plugin.operation(
        on_team(command("task_pause", "task pause", "Hold tasks, running or not", "1", several)),
        pause_tasks);
    plugin.operation(on_team(command("task_resume", "task resume",
                                     "Go on with paused, failed or cancelled tasks", "1", several)),
                     resume_tasks);
    plugin.operation(on_team(command("task_cancel", "task cancel", "Give up tasks", "1", several)),
                     cancel_tasks);
    plugin.operation(
        on_team(command("task_clear", "task clear", "Take finished tasks off the board", "",
                        {tasks_argument("Tasks, `completed` (the default) or `all`", false)},
                        {"team task rm"})),
        clear_tasks);
}

void declare_mail(Plugin& plugin) {
    const Arguments direct{teammate_argument(true, "A teammate or a task"), message_argument()};
    plugin.operation(on_team(command("dm", "dm", "Send a teammate a message",
                                     R"(alice "use argon2")", direct, {"team send"})),
                     send_direct);
    plugin.operation(on_team(command("steer", "steer", "Redirect a teammate while it works",
                                     R"(alice "leave the schema alone")", direct)),
                     send_direct);
    plugin.operation(on_team(command("broadcast", "broadcast", "Send every teammate a message",
                                     R"("the API is frozen")", {message_argument()})),
                     broadcast);
    plugin.operation(
        on_team(command("msg", "msg", "Send a message to a teammate, or to all who are at work",
                        "backend Use postgres", {message_argument("[TEAMMATE] TEXT")})),
        send_loosely);
    plugin.operation(
        on_team(command("inbox", "inbox", "Show the messages and the shared notes", "alice",
                        {teammate_argument(false, "Only those from or to this teammate, or `lead`"),
                         {"limit", "-l,--limit", Count, "N", "How many (usually 30; 0 is all)"}})),
        show_inbox);
}

void declare_overview(Plugin& plugin) {
    plugin.operation(on_team(command("status", "status", "Show the teammates and the board", "")),
                     show_status);
    plugin.operation(on_team(command("id", "id", "Print the current team's id", "")), show_id);
    plugin.operation(command("list", "list", "List this project's teams and swarms", "--all",
                             {{"all", "-a,--all", Flag, "", "Those of every project"}}),
                     show_teams);
    plugin.operation(
        command(
            "import", "import", "Bring in a stored pi-squad squad or indus-swarms team",
            "build-task-api",
            with_assistant({{.name = "source", .help = "Its id or path; without one, list them"}},
                           "Cap the team's spend (usually 20)")),
        import_team);
    const Argument user{"user", "--user", Flag, "", "For all your projects"};
    plugin.operation(
        command("style", "style", "List the naming styles, or choose one", "pirate",
                {{.name = "name", .help = "A style", .completion = "teams.styles"}, user}),
        choose_style);
    plugin.operation(
        command("style_init", "style init", "Write a style of your own", "navy --extends pirate",
                {{.name = "name", .help = "Its name", .required = true},
                 {"extends", "--extends", Text, "STYLE", "The style to begin from"},
                 user}),
        create_style);
    plugin.operation({"teams.brief"}, brief);
    plugin.operation({"teams.names"}, shown_names);
    plugin.operation({"teams.teammates"}, teammate_names);
    plugin.operation({"teams.tasks"}, task_names);
    plugin.operation({"teams.styles"}, style_names);
}

}  // namespace
}  // namespace squads::teams

SQUADS_PLUGIN(plugin, "teams", "feature", SQUADS_VERSION, "Runs live teams and planned swarms") {
    squads::teams::declare_swarm(plugin);
    squads::teams::declare_members(plugin);
    squads::teams::declare_board(plugin);
    squads::teams::declare_mail(plugin);
    squads::teams::declare_overview(plugin);
}
