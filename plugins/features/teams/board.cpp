#include "board.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/graph.hpp>

#include "founding.hpp"
#include "names.hpp"

namespace squads::teams {
namespace {

// What people begin a task with, and do not mean as its owner.
bool is_label(const std::string& word) {
    const Row labels{"bug",   "build",   "chore", "ci",    "doc",  "docs",
                     "feat",  "feature", "fix",   "note",  "perf", "refactor",
                     "style", "task",    "test",  "tests", "todo"};
    return std::ranges::count(labels, fold_case(word)) > 0;
}

struct Addressed {
    std::string owner;
    std::string text;
};

Addressed read_owner(const AddRequest& request, const std::optional<Crew>& crew) {
    const std::string text(trim(request.text));
    if (request.owner) {
        return {*request.owner == "none" ? "" : *request.owner, text};
    }
    const size_t colon = text.find(':');
    const size_t begin = text.starts_with('@') ? 1 : 0;
    if (colon == std::string::npos || !is_word(text.substr(begin, colon - begin))) {
        return {"", text};
    }
    const std::string word = text.substr(begin, colon - begin);
    const std::string rest = text.substr(colon + 1);
    if (crew && crew->find_teammate(word) != nullptr && !rest.starts_with(':')) {
        return {word, std::string(trim(rest))};
    }
    if (is_label(word) || std::isspace(static_cast<unsigned char>(rest.c_str()[0])) == 0) {
        return {"", text};
    }
    const std::string guess = crew ? suggest(word, names_of(crew->teammates())) : "";
    throw invalid("unknown_teammate", fmt::format("the team has no teammate '{}'", clip(word, 60)),
                  fmt::format("{} If '{}:' is part of the task, give --owner none.",
                              guess.empty() ? "Spawn it first." : guess, clip(word, 60)));
}

// One name, or several with spaces or commas between them.
Crew::Parts tasks_named(const Crew& crew, const std::string& names) {
    if (const TaskReport* task = crew.find_task(names)) {
        return {task};
    }
    Crew::Parts tasks;
    for (const std::string& name : split_words(replace_all(names, ",", " "))) {
        if (const TaskReport* task = &crew.task(name); std::ranges::count(tasks, task) == 0) {
            tasks.push_back(task);
        }
    }
    if (tasks.empty()) {
        throw invalid("usage", "name a task", "See `squads team task list`.");
    }
    return tasks;
}

using Filter = bool (*)(const TaskReport&);

Crew::Parts tasks_where(const Crew& crew, Filter suits) {
    Crew::Parts tasks = crew.tasks();
    std::erase_if(tasks, [&](const TaskReport* task) { return !suits(*task); });
    return tasks;
}

Crew::Parts select_tasks(const Crew& crew, const std::string& names, Filter among_all) {
    return names == "all" && crew.find_task(names) == nullptr ? tasks_where(crew, among_all)
                                                              : tasks_named(crew, names);
}

// A task cannot go while another needs it, so those that go together go last first.
void put_dependants_first(const Crew& crew, Crew::Parts& tasks) {
    const std::vector<TaskReport>& all = crew.report().results;
    std::vector<PlanTask> outline;
    for (const TaskReport& task : all) {
        outline.push_back({.name = task.task, .depends_on = task.depends_on});
    }
    const TaskGraph graph(outline);
    std::vector<size_t> rank(all.size());
    for (size_t place = 0; place < rank.size(); ++place) {
        rank[graph.order()[place]] = place;
    }
    std::ranges::sort(tasks, std::greater(),
                      [&](const TaskReport* task) { return rank[task - all.data()]; });
}

// A stopped team restarts these as it is resumed, and would then refuse an order to.
bool restarts_with_team(const Crew& crew, const TaskReport& task) {
    using enum TaskStatus;
    return !crew.is_running() && !is_settled(task) &&
           (task.status == Failed || task.status == Cancelled || task.status == Interrupted);
}

Reply order_each(const Crew& crew, Crew::Parts tasks, Verb verb, std::string_view done) {
    const Row names = names_of(tasks);
    if (verb == Verb::Withdraw || verb == Verb::Clear) {
        put_dependants_first(crew, tasks);
    }
    std::vector<Order> orders;
    for (const TaskReport* task : tasks) {
        if (verb != Verb::Resume || !restarts_with_team(crew, *task)) {
            orders.push_back({.verb = verb, .task = task->task});
        }
    }
    crew.order(std::move(orders));
    if (!tasks.empty()) {
        crew.revive();
    }
    return crew.noting_revival(
        {.data = {{"id", crew.id()}, {"tasks", names}},
         .view = {view::text(
             names.empty() ? "There is no such task, so nothing was changed."
                           : fmt::format("{} {}: {}", done, format_count(names.size(), "task"),
                                         clip(fmt::to_string(fmt::join(names, ", ")), 300)))}});
}

Reply order_links(const Host& host, const TeamRequest& request, Verb verb) {
    const Crew crew = Crew::to_change(host, request.team);
    const TaskReport& task = crew.task(request.task);
    const Row others = names_of(tasks_named(crew, request.other));
    std::vector<Order> orders;
    for (const std::string& other : others) {
        if (verb == Verb::Unlink && std::ranges::count(task.depends_on, other) == 0) {
            throw invalid("unknown_dependency",
                          fmt::format("task {} does not wait for {}", task.task, other),
                          "See `squads team task dep ls`.");
        }
        orders.push_back({.verb = verb, .task = task.task, .other = other});
    }
    crew.order(std::move(orders));
    return crew.noting_revival(
        {.data = {{"id", crew.id()}, {"task", task.task}, {"tasks", others}},
         .view = {view::text(fmt::format("Task {} {} for {}.", task.task,
                                         verb == Verb::Link ? "now waits" : "no longer waits",
                                         fmt::join(others, ", ")))}});
}

PlanTask requested_task(const Host& host, const AddRequest& request,
                        const std::optional<Crew>& crew) {
    const auto [owner, text] = read_owner(request, crew);
    if (text.empty() && trim(request.title).empty()) {
        throw invalid("usage", "the task has no text", "Say what is to be done.");
    }
    if (is_reserved(request.name)) {
        throw invalid("bad_name", fmt::format("'{}' cannot name a task", request.name),
                      "The word has a meaning of its own in a team; choose another.");
    }
    if (!crew && (!owner.empty() || !request.depends_on.empty())) {
        throw invalid(owner.empty() ? "unknown_task" : "unknown_teammate",
                      fmt::format("there is no team yet, and so no '{}'",
                                  owner.empty() ? request.depends_on[0] : owner),
                      "Start one with `squads team spawn NAME`.");
    }
    PlanTask task = make_task(request.name.empty() && !crew ? "1" : request.name, request.title,
                              text, crew && !crew->report().task.empty());
    task.owner = owner.empty() ? "" : crew->teammate(owner).task;
    for (const std::string& names : request.depends_on) {
        for (const std::string_view each : split(names, ',')) {
            if (const std::string_view name = trim(each); !name.empty()) {
                task.depends_on.emplace_back(name.substr(name.starts_with('#') ? 1 : 0));
            }
        }
    }
    if (!request.agent.empty()) {
        task.specialty = specialist_named(load_specialists(host), request.agent).name;
    }
    task.check = request.check;
    task.paused = request.paused;
    return task;
}

// A running team refuses an unknown one itself. A stopped one must not be resumed only to do that.
View notes_on_dependencies(const Host& host, const Crew& crew, const PlanTask& task) {
    View notes;
    for (const std::string& name : task.depends_on) {
        const Crew board(host, crew.id(), name);
        const TaskReport* found = board.find_task(name);
        if (found == nullptr && !crew.is_running()) {
            Crew(host, crew.id()).task(name);
        }
        if (found != nullptr &&
            (found->status == TaskStatus::Failed || found->status == TaskStatus::Cancelled)) {
            notes.push_back(view::note(fmt::format(
                "Task {} {}, so this one cannot start until: squads team task resume {}", name,
                found->status == TaskStatus::Failed ? "has failed" : "was cancelled",
                shell_quote(name))));
        }
    }
    return notes;
}

View why_nothing_resumes(const Crew& crew) {
    View shown{view::text("No task is paused, failed or cancelled, so nothing was resumed.")};
    const Row asking = names_of(
        tasks_where(crew, [](const TaskReport& task) { return task.question.has_value(); }));
    if (!asking.empty()) {
        shown = {view::text(fmt::format(
            "Nothing was resumed: only `squads approve` or `squads deny` lets these go on: {}",
            fmt::join(asking, ", ")))};
    }
    if (!crew.is_running()) {
        shown.push_back(view::note(fmt::format(
            "The team itself has stopped. Go on with it: squads resume {} --detach", crew.id())));
    }
    return shown;
}

}  // namespace

Reply add_task(const Host& host, const AddRequest& request) {
    // A runner calls this for its agents, and must not wait for a command that waits for it.
    const Descriptor lock = request.team.empty() ? lock_teams(host) : Descriptor();
    std::optional<Crew> crew = Crew::find(host, request.team, "");
    PlanTask task = requested_task(host, request, crew);
    Reply reply;
    View notes;
    if (crew) {
        crew->require_unfinished();
        notes = notes_on_dependencies(host, *crew, task);
        task.name = crew->order({{.verb = Verb::Add, .tasks = {task}}}).at(0);
    } else {
        crew = found_team(host, load_settings(host.places()), {{task}}, reply.view);
    }
    reply.data = {{"id", crew->id()}, {"task", task.name}};
    reply.view.push_back(
        view::text(fmt::format("Added task {}{}: {}", task.name,
                               task.owner.empty() ? "" : " for " + task.owner, task.title)));
    reply.view.insert(reply.view.end(), notes.begin(), notes.end());
    if (std::ranges::none_of(crew->teammates(),
                             [](const TaskReport* each) { return is_present(*each); })) {
        reply.view.push_back(view::note("Nobody is there to take it yet: squads team spawn"));
    }
    return crew->noting_revival(std::move(reply));
}

Reply assign_task(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const std::string& task = crew.task(request.task).task;
    const std::string& owner = crew.teammate(request.name).task;
    crew.order({{.verb = Verb::Assign, .task = task, .other = owner}});
    return crew.noting_revival(
        {.data = {{"id", crew.id()}, {"task", task}, {"owner", owner}},
         .view = {view::text(fmt::format("Assigned task {} to {}.", task, owner))}});
}

Reply unassign_task(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    return order_each(crew, tasks_named(crew, request.task), Verb::Assign, "Unassigned");
}

Reply link_tasks(const Host& host, const TeamRequest& request) {
    return order_links(host, request, Verb::Link);
}

Reply unlink_tasks(const Host& host, const TeamRequest& request) {
    return order_links(host, request, Verb::Unlink);
}

Reply pause_tasks(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const auto may_run = [](const TaskReport& task) {
        using enum TaskStatus;
        return !task.question &&
               (task.status == Pending || task.status == Blocked || task.status == Running ||
                task.status == Waiting || task.status == Interrupted);
    };
    return order_each(crew, select_tasks(crew, request.task, may_run), Verb::Pause, "Paused");
}

Reply resume_tasks(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const auto is_held = [](const TaskReport& task) {
        return (task.status == TaskStatus::Paused && !task.question) ||
               task.status == TaskStatus::Failed;
    };
    Crew::Parts tasks = select_tasks(crew, request.task, is_held);
    if (tasks.empty()) {
        tasks = tasks_where(
            crew, [](const TaskReport& task) { return task.status == TaskStatus::Cancelled; });
    }
    if (tasks.empty()) {
        return {.data = {{"id", crew.id()}, {"tasks", Row()}}, .view = why_nothing_resumes(crew)};
    }
    return order_each(crew, std::move(tasks), Verb::Resume, "Resumed");
}

Reply cancel_tasks(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const auto is_open = [](const TaskReport& task) { return !is_settled(task); };
    return order_each(crew, select_tasks(crew, request.task, is_open), Verb::Withdraw, "Cancelled");
}

Reply clear_tasks(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    return order_each(
        crew,
        request.task.empty() || request.task == "completed"
            ? tasks_where(crew, is_settled)
            : select_tasks(crew, request.task, [](const TaskReport&) { return true; }),
        Verb::Clear, "Cleared");
}

}  // namespace squads::teams
