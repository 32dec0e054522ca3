#include "status.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/tally.hpp>

#include "style.hpp"

namespace squads::teams {
namespace {

enum class Presence { Idle, Working, Asking, Stopped, Left, Failed };
SQUADS_ENUM(Presence, "idle", "working", "asking", "stopped", "left", "failed")

struct Member {
    std::string name;
    Presence status = Presence::Idle;
    std::optional<std::string> task;
    std::string backend;
    std::string model;
    double cost_usd = 0;  // With that of its tasks.
    std::optional<std::string> error;
    SQUADS_FIELDS(name, status, task, backend, model, cost_usd, error)
};

Presence presence_of(const Crew& crew, const TaskReport& teammate, const TaskReport* work) {
    if (!is_present(teammate)) {
        return teammate.status == TaskStatus::Failed ? Presence::Failed : Presence::Left;
    }
    if (teammate.question || (work != nullptr && work->question)) {
        return Presence::Asking;
    }
    if (!crew.is_running()) {
        return Presence::Stopped;
    }
    return work != nullptr || teammate.status == TaskStatus::Running ? Presence::Working
                                                                     : Presence::Idle;
}

std::vector<Member> members_of(const Crew& crew) {
    std::map<std::string, Micros> spent;
    for (const TaskReport& part : crew.report().results) {
        spent[part.teammate ? part.task : part.owner.value_or("")] += to_micros(part.cost_usd);
    }
    std::vector<Member> members;
    for (const TaskReport* teammate : crew.teammates()) {
        const TaskReport* work = crew.work_of(*teammate);
        members.push_back(
            {teammate->task, presence_of(crew, *teammate, work),
             work != nullptr ? std::optional(work->task) : std::nullopt, teammate->backend,
             teammate->model, to_usd(spent[teammate->task]),
             teammate->status != TaskStatus::Completed ? teammate->error : std::nullopt});
    }
    return members;
}

std::vector<TaskReport> copies_of(const Crew::Parts& parts) {
    std::vector<TaskReport> copies;
    for (const TaskReport* part : parts) {
        copies.push_back(*part);
    }
    return copies;
}

std::string listed(const Row& names) {
    return clip(fmt::to_string(fmt::join(names, ", ")), 200);
}

std::string cost_cell(double usd) {
    return usd > 0 ? format_usd(usd) : "";
}

Block task_table(const Crew::Parts& tasks) {
    std::vector<Row> rows;
    for (const TaskReport* task : tasks) {
        rows.push_back({task->task, std::string(name_of(task->status)), task->owner.value_or(""),
                        listed(task->depends_on), cost_cell(task->cost_usd), task->title});
    }
    return rows.empty() ? view::text("The board is empty. Add to it: squads team task add TEXT")
                        : view::table({"task", "status", "owner", "after", "cost", "title"},
                                      std::move(rows));
}

std::string progress_of(const Crew& crew) {
    Crew::Parts tasks = crew.tasks();
    std::erase_if(tasks, [](const TaskReport* task) { return !counts(*task); });
    const RunReport& team = crew.report();
    return fmt::format("{} {} is {}: {} of {} done, {} of {}", team.target, team.id,
                       name_of(team.status),
                       std::ranges::count(tasks, TaskStatus::Completed, &TaskReport::status),
                       format_count(tasks.size(), "task"), format_usd(team.cost_usd),
                       format_usd(team.budget_usd.value_or(0)));
}

void add_question(View& shown, const std::string& team, const TaskReport& task) {
    if (task.question) {
        shown.insert(shown.end(),
                     {view::heading(fmt::format("{} asks", task.owner.value_or(task.task))),
                      view::text(*task.question),
                      view::note(fmt::format(
                          "Answer with `squads approve {0} {1}` or `squads deny {0} {1}`.", team,
                          shell_quote(task.task)))});
    }
}

void add_failure(View& shown, const TaskReport& task) {
    const bool failed = task.status == TaskStatus::Failed;
    if (!task.cleared && (failed || (task.teammate && is_present(task) && task.error))) {
        shown.push_back(
            view::text(fmt::format("\n{} {}: {}", task.task, failed ? "failed" : "had an error",
                                   clip(task.error.value_or(""), 500))));
        if (task.hint && !task.hint->empty()) {
            shown.push_back(view::note(*task.hint));
        }
    }
}

std::vector<Message> latest_warnings(const Host& host, const Crew& crew) {
    constexpr std::ptrdiff_t most = 3;
    auto messages = host.get<std::vector<Message>>(
        "journal.messages", MessageFilter{.id = crew.id(), .party = runner_name});
    std::erase_if(messages, [](const Message& each) { return each.to != lead_name; });
    messages.erase(messages.begin(), messages.end() - std::min(std::ssize(messages), most));
    return messages;
}

void add_warnings(View& shown, const std::vector<Message>& warnings) {
    if (!warnings.empty()) {
        shown.push_back(view::heading("Latest warnings"));
    }
    for (const Message& warning : warnings) {
        shown.push_back(view::text(fmt::format("{}  {}", format_local_time(warning.at, "%H:%M:%S"),
                                               clip(one_line(warning.text), 300))));
    }
}

Crew::Parts dependants_of(const Crew& crew, const TaskReport& task) {
    Crew::Parts dependants = crew.tasks();
    std::erase_if(dependants, [&](const TaskReport* each) {
        return std::ranges::count(each->depends_on, task.task) == 0;
    });
    return dependants;
}

// Names and counts only, apart from the goal: what agents have written must not pass for
// instructions in the context of the user's own assistant.
std::string brief_of(const Crew& crew) {
    std::string text = "The " + progress_of(crew) + ".";
    if (!crew.report().task.empty()) {
        text += " Goal: " + printable_line(clip(one_line(crew.report().task), 120));
    }
    Row members;
    for (const Member& member : members_of(crew)) {
        if (member.status != Presence::Left) {
            members.push_back(fmt::format("{} ({}{})", member.name, name_of(member.status),
                                          member.task ? ", task " + *member.task : ""));
        }
    }
    Row asking;
    Row failures;
    for (const TaskReport* task : crew.tasks()) {
        if (task->question || task->status == TaskStatus::Failed) {
            (task->question ? asking : failures).push_back(task->task);
        }
    }
    for (const auto& [label, names] : {std::pair{"Teammates", &members},
                                       {"Waiting for the user's approval", &asking},
                                       {"Failed", &failures}}) {
        text += names->empty() ? "" : fmt::format("\n  {}: {}", label, listed(*names));
    }
    return text + "\n";
}

}  // namespace

Reply show_status(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    const RunReport& team = crew.report();
    const std::vector<Member> members = members_of(crew);
    const std::vector<Message> warnings = latest_warnings(host, crew);
    Reply reply{.data = {{"id", team.id},
                         {"status", team.status},
                         {"goal", team.task},
                         {"costUsd", team.cost_usd},
                         {"budgetUsd", team.budget_usd},
                         {"teammates", members},
                         {"warnings", warnings},
                         {"tasks", copies_of(crew.tasks())}},
                .view = {view::heading("The " + progress_of(crew))}};
    if (!team.task.empty()) {
        reply.view.push_back(view::text(clip(one_line(team.task), 300)));
    }
    const Style style = current_style(host);
    std::vector<Row> rows;
    for (const Member& member : members) {
        rows.push_back({style.shown(member.name), std::string(name_of(member.status)),
                        member.task.value_or(""), cost_cell(member.cost_usd),
                        std::string(trim(member.backend + " " + member.model))});
    }
    if (!rows.empty()) {
        reply.view.insert(reply.view.end(),
                          {view::text(""), view::table({"teammate", "status", "task", "cost", "on"},
                                                       std::move(rows))});
    }
    reply.view.insert(reply.view.end(), {view::text(""), task_table(crew.tasks())});
    for (const TaskReport& part : team.results) {
        add_failure(reply.view, part);
        add_question(reply.view, team.id, part);
    }
    add_warnings(reply.view, warnings);
    if (is_unfinished(team) && team.cost_usd >= team.budget_usd.value_or(max_usd)) {
        reply.view.push_back(view::note(
            "\nIts budget is used up. Go on with a higher total: squads team budget USD"));
    } else if (is_unfinished(team) && !crew.is_running()) {
        reply.view.push_back(
            view::note(fmt::format("\nGo on with it: squads resume {} --detach", team.id)));
    }
    return reply;
}

Reply show_id(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    return {.data = {{"id", crew.id()},
                     {"status", crew.report().status},
                     {"runDir", crew.report().run_dir}},
            .view = {view::text(crew.id())}};
}

Reply show_teams(const Host& host, const TeamRequest& request) {
    Json teams = Json::array();
    std::vector<Row> rows;
    for (const RunReport& team : list_teams(host, request.all)) {
        teams.push_back({{"id", team.id},
                         {"status", team.status},
                         {"target", team.target},
                         {"goal", team.task},
                         {"project", team.project},
                         {"startedAt", team.started_at},
                         {"costUsd", team.cost_usd},
                         {"budgetUsd", team.budget_usd}});
        rows.push_back({team.id, std::string(name_of(team.status)), team.target,
                        format_usd(team.cost_usd), clip(first_line(team.task), 60)});
        if (request.all) {
            rows.back().insert(rows.back().end() - 1, team.project);
        }
    }
    Row columns{"team", "status", "kind", "cost", "goal"};
    if (request.all) {
        columns.insert(columns.end() - 1, "project");
    }
    return {.data = {{"teams", std::move(teams)}},
            .view = {rows.empty() ? view::text("There are no teams yet.")
                                  : view::table(std::move(columns), std::move(rows))}};
}

Reply list_tasks(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    return {.data = {{"id", crew.id()}, {"tasks", copies_of(crew.tasks())}},
            .view = {task_table(crew.tasks())}};
}

Reply show_task(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    const TaskReport& task = crew.task(request.task);
    const auto planned =
        host.get<PlanTask>("journal.task", {{"id", crew.id()}, {"task", task.task}});
    const std::string description = planned.prompt.empty() ? "" : planned.prompt[0].text;
    const std::optional<std::string> result =
        task.artifact_path && is_file(*task.artifact_path)
            ? std::optional(read_plain_file(*task.artifact_path))
            : std::nullopt;
    const Row dependants = names_of(dependants_of(crew, task));
    std::vector<Row> facts{{"status", std::string(name_of(task.status))},
                           {"owner", task.owner.value_or("")},
                           {"specialist", planned.specialty},
                           {"after", listed(task.depends_on)},
                           {"needed by", listed(dependants)},
                           {"attempts", task.attempts > 0 ? std::to_string(task.attempts) : ""},
                           {"cost", cost_cell(task.cost_usd)}};
    std::erase_if(facts, [](const Row& fact) { return fact[1].empty(); });
    Reply reply{.data = task,
                .view = {view::heading(fmt::format("Task {}: {}", task.task, task.title)),
                         view::table({}, std::move(facts))}};
    reply.data.update({{"id", crew.id()},
                       {"description", description},
                       {"specialist", planned.specialty},
                       {"neededBy", dependants},
                       {"result", result}});
    if (description != task.title) {
        reply.view.push_back(view::text("\n" + description));
    }
    add_failure(reply.view, task);
    add_question(reply.view, crew.id(), task);
    if (result && !task.question) {
        reply.view.insert(reply.view.end(), {view::heading("Result"), view::text(*result)});
    }
    return reply;
}

Reply list_dependencies(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    std::map<std::string, Row> dependants;
    for (const TaskReport* task : crew.tasks()) {
        for (const std::string& dependency : task->depends_on) {
            dependants[dependency].push_back(task->task);
        }
    }
    Json tasks = Json::array();
    std::vector<Row> rows;
    for (const TaskReport* task :
         request.task.empty() ? crew.tasks() : Crew::Parts{&crew.task(request.task)}) {
        const Row& needed_by = dependants[task->task];
        tasks.push_back(
            {{"task", task->task}, {"dependsOn", task->depends_on}, {"neededBy", needed_by}});
        rows.push_back({task->task, std::string(name_of(task->status)), listed(task->depends_on),
                        listed(needed_by)});
    }
    return {.data = {{"id", crew.id()}, {"tasks", std::move(tasks)}},
            .view = {view::table({"task", "status", "after", "needed by"}, std::move(rows))}};
}

Reply brief(const Host& host, const TeamRequest& request) {
    constexpr size_t most_teams = 3;
    std::vector<RunReport> teams = list_teams(host);
    std::erase_if(teams, [&](const RunReport& team) {
        return !is_unfinished(team) || !team.id.starts_with(request.team);
    });
    std::stable_partition(teams.begin(), teams.end(),
                          [](const RunReport& team) { return team.status == RunStatus::Running; });
    std::string text;
    for (const RunReport& team : std::span(teams).first(std::min(teams.size(), most_teams))) {
        text += brief_of(Crew(host, team.id));
    }
    return {.data = text};
}

Reply shown_names(const Host& host, const TeamRequest& request) {
    const Style style = current_style(host);
    std::map<std::string, std::string> teammates;
    if (!request.team.empty() || !list_teams(host).empty()) {
        for (const std::string& name : names_of(Crew::latest(host, request.team).teammates())) {
            teammates[name] = style.shown(name);
        }
    }
    return {.data = {{"teammates", teammates}, {"lead", style.lead}}};
}

Reply teammate_names(const Host& host, const Nothing&) {
    const std::optional<Crew> crew = Crew::find(host, "");
    return {.data = crew ? names_of(crew->teammates()) : Row()};
}

Reply task_names(const Host& host, const Nothing&) {
    const std::optional<Crew> crew = Crew::find(host, "");
    return {.data = crew ? names_of(crew->tasks()) : Row()};
}

}  // namespace squads::teams
