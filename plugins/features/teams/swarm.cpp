#include "swarm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/format.hpp>

#include "names.hpp"
#include "staffing.hpp"

namespace squads::teams {
namespace {

constexpr Micros usual_swarm_budget = 10'000'000;
constexpr int usual_swarm_parallel = 4;

constexpr const char* planner_text =
#include "planner.md.inc"
    ;

void check_usage(const SwarmRequest& request) {
    if (request.tasks && !request.plan.is_null()) {
        throw invalid("usage", "give the plan in a file or inline, not both");
    }
    if (trim(request.goal).empty() && !request.tasks && request.plan.is_null()) {
        throw invalid("usage", "`squads swarm` needs a goal",
                      "Say what you want done, or give a plan with --tasks FILE.");
    }
    if (request.check && (request.no_check || trim(*request.check).empty())) {
        throw invalid("usage", "give --check a command, or else give --no-check");
    }
    if (request.squash && !request.land) {
        throw invalid("usage", "--squash says how to land, so it needs --land");
    }
    if (request.parallel.value_or(0) < 0) {
        throw invalid("usage", "--parallel must be 0 or more");
    }
}

Document plan_in_file(const std::string& name) {
    const fs::path path = name == "-" ? "/dev/stdin" : name;
    std::optional<std::string> bytes =
        is_folder(path) ? std::nullopt : read_file_if_present(path, max_input_bytes);
    if (!bytes) {
        throw invalid("usage", fmt::format("there is no file of tasks '{}'", name));
    }
    std::string text = normalise_text(std::move(*bytes), path);
    const std::optional<Document::Syntax> syntax = Document::syntax_of(path);
    return syntax ? Document(path, std::move(text), *syntax) : find_plan(text, path);
}

std::optional<Outline> given_outline(const SwarmRequest& request, const Terms& terms) {
    if (!request.tasks && request.plan.is_null()) {
        return std::nullopt;
    }
    const Document document =
        request.tasks ? plan_in_file(*request.tasks)
        : request.plan.is_string()
            ? find_plan(request.plan.get<std::string>(), "the plan")
            : Document("the plan", to_text(request.plan, 1), Document::Syntax::Json);
    return read_outline(document, {terms.specialists});
}

PlanTask make_planner(const Terms& terms) {
    Row roster;
    for (const PlanTask& specialist : terms.specialists) {
        roster.push_back(fmt::format(
            "- {}: {}{}", specialist.name, clip(one_line(specialist.role), 200),
            specialist.permissions == Permissions::Read ? " (cannot change files)" : ""));
    }
    // The library's planner lends it a backend and a model. Its instructions ask for prose.
    const PlanTask* library = find_specialist(terms.specialists, "planner");
    const PlanTask usual = library != nullptr ? *library : PlanTask();
    return {.name = planner_task,
            .role = "planner",
            .prompt = {{.text = fmt::format(
                            planner_text, fmt::arg("specialists", fmt::join(roster, "\n")),
                            fmt::arg("most", most_planned_tasks),
                            fmt::arg("parallel", terms.parallel > 0
                                                     ? static_cast<size_t>(terms.parallel)
                                                     : most_planned_tasks))},
                       {.text = "\n<goal>\n"},
                       {.value = Value::Task},
                       {.text = "\n</goal>\n"}},
            .backends = terms.choice.backends.empty() ? usual.backends : terms.choice.backends,
            .model = terms.choice.model.empty() ? usual.model : terms.choice.model,
            .permissions = Permissions::Read,
            .allowed_tools = usual.permissions == Permissions::Read ? usual.allowed_tools : Row(),
            .judges = {{"teams.judge_plan", {{"terms", terms}}}},
            .title = "Split the goal into tasks"};
}

std::vector<PlanTask> given_tasks(const Host& host, const Outline& outline, const Terms& terms) {
    if (!terms.asks) {
        return staff(host, outline, terms);
    }
    Names names;
    for (const OutlineTask& task : outline.tasks) {
        names.take(task.id);
    }
    const PlanTask gate{.name = names.like("approval"),
                        .command = "echo The plan is approved.",
                        .permissions = Permissions::Read,
                        .check = no_check,
                        .approval = approval_question(outline, terms),
                        .title = "Approve the plan"};
    std::vector<PlanTask> tasks = staff(host, outline, terms, gate.name);
    tasks.insert(tasks.begin(), gate);
    return tasks;
}

std::string goal_of(const SwarmRequest& request, const std::optional<Outline>& outline) {
    if (!trim(request.goal).empty() || !outline) {
        return std::string(trim(request.goal));
    }
    if (!outline->goal.empty()) {
        return outline->goal;
    }
    Row titles;
    for (const OutlineTask& task : outline->tasks) {
        titles.emplace_back(first_line(task.title.empty() ? task.description : task.title));
    }
    return clip(fmt::to_string(fmt::join(titles, "; ")), 300);
}

Plan swarm_plan(const Host& host, const SwarmRequest& request, const Settings& settings,
                const Terms& terms, const std::optional<Outline>& outline) {
    Plan plan = team_plan(host, settings, swarm_target, request.no_check ? "" : request.check);
    plan.task = goal_of(request, outline);
    plan.tasks = outline ? given_tasks(host, *outline, terms) : std::vector{make_planner(terms)};
    plan.budget_micros = terms.budget;
    plan.fix_check = request.fix_check;
    plan.defaults.model = terms.choice.model;
    if (!terms.choice.backends.empty()) {
        plan.defaults.backends = terms.choice.backends;
    }
    if (request.land) {
        plan.defaults.workspace = worktree_kind;
    }
    return plan;
}

Reply preview_swarm(const Host& host, const Json& start, const Plan& plan, const Terms& terms,
                    const std::optional<Outline>& outline) {
    const auto preview = host.get<PlanPreview>("engine.preview", start);
    Reply reply{.data = {{"goal", plan.task},
                         {"budgetUsd", to_usd(terms.budget)},
                         {"checkCommand", plan.check_command},
                         {"tasks", outline ? outline->tasks : std::vector<OutlineTask>()},
                         {"preview", preview}}};
    if (outline) {
        reply.view = {view::text(describe_plan(*outline, terms))};
    } else {
        const TaskPreview& planner = preview.tasks.at(0);
        reply.view = {view::heading(fmt::format("The planner, on {}",
                                                trim(planner.backend + " " + planner.model))),
                      view::text(planner.prompt),
                      view::text(fmt::format("\nThe swarm stops when it has spent {} in all.",
                                             format_usd(to_usd(terms.budget))))};
    }
    reply.view.insert(
        reply.view.end(),
        {view::text("Check command: " + (plan.check_command.empty() ? "none" : plan.check_command)),
         view::note("Nothing was started.")});
    return reply;
}

}  // namespace

Reply swarm(const Host& host, const SwarmRequest& request) {
    check_usage(request);
    const Settings settings = load_settings(host.places());
    const Terms terms{
        load_specialists(host),
        read_choice(request.backend, request.model),
        request.parallel.value_or(settings.max_concurrency.value_or(usual_swarm_parallel)),
        settings.max_retries,
        request.check.has_value(),
        request.budget ? read_budget(*request.budget)
                       : settings.budget.value_or(usual_swarm_budget),
        !request.yes};
    const std::optional<Outline> outline = given_outline(request, terms);
    const Plan plan = swarm_plan(host, request, settings, terms, outline);
    RunSettings running{
        .parallel = terms.parallel,
        .stops_to_ask = terms.asks && !request.detach && ::isatty(STDIN_FILENO) == 0};
    request.place.apply_to(running);
    if (request.land) {
        running.on_success = Call{"edits.land", {{"squash", request.squash}, {"automatic", true}}};
    }
    const Json start{{"plan", plan}, {"settings", running}, {"detach", request.detach}};
    if (request.dry_run) {
        return preview_swarm(host, start, plan, terms, outline);
    }
    const auto follow = host.get<Follow>("engine.start", start);
    const std::string started = fmt::format("Started the swarm {}, with a budget of {}.",
                                            follow.run, format_usd(to_usd(terms.budget)));
    if (!request.detach) {
        return {.view = {view::text(started)}, .follow = follow};
    }
    Reply reply{.data = {{"id", follow.run},
                         {"status", RunStatus::Running},
                         {"budgetUsd", to_usd(terms.budget)}},
                .view = {view::text(follow.run)}};
    // A script takes the id from stdout, as it does from `squads run --detach`.
    if (::isatty(STDOUT_FILENO) != 0) {
        reply.view = {view::text(started),
                      view::note(terms.asks ? "See its plan, and approve it: squads team status"
                                            : "Watch it: squads panel")};
    }
    return reply;
}

}  // namespace squads::teams
