#include "founding.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

namespace squads::teams {
namespace {

constexpr Micros usual_team_budget = 20'000'000;
constexpr size_t max_title_bytes = 100;

constexpr const char* unattended_text =
#include "unattended.md.inc"
    ;
constexpr const char* teammate_text =
#include "teammate.md.inc"
    ;
constexpr const char* messages_text =
#include "messages.md.inc"
    ;
constexpr const char* task_text =
#include "task.md.inc"
    ;

// A team works without the plugin that runs quality hooks.
std::optional<Call> quality_hook(const Host& host) {
    try {
        return host.get<std::optional<Call>>("gates.configure");
    } catch (const Error& error) {
        if (error.problem().code != "unknown_operation") {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace

Choice read_choice(const std::optional<std::string>& backends, const std::string& model) {
    Choice choice{.model = model};
    const std::string list = backends.value_or("");
    for (const std::string_view name : split(list, ',')) {
        if (!trim(name).empty()) {
            choice.backends.emplace_back(trim(name));
        }
    }
    if (backends && choice.backends.empty()) {
        throw invalid("usage", "--backend needs a name", "`squads backends` lists them.");
    }
    return choice;
}

Micros read_budget(double usd) {
    if (usd <= 0) {
        throw invalid("usage", "the budget must be above 0");
    }
    return std::max<Micros>(to_micros(usd), 1);
}

std::vector<PlanTask> load_specialists(const Host& host) {
    return host.get<std::vector<PlanTask>>("squads.specialists");
}

const PlanTask* find_specialist(std::span<const PlanTask> specialists, std::string_view name) {
    const std::string wanted = fold_case(trim(name));
    const auto found = std::ranges::find_if(
        specialists, [&](const PlanTask& each) { return fold_case(each.name) == wanted; });
    return found == specialists.end() ? nullptr : &*found;
}

const PlanTask& specialist_named(std::span<const PlanTask> specialists, const std::string& name) {
    if (const PlanTask* found = find_specialist(specialists, name)) {
        return *found;
    }
    Row names;
    for (const PlanTask& each : specialists) {
        names.push_back(each.name);
    }
    throw invalid("unknown_agent", fmt::format("there is no specialist '{}'", clip(name, 60)),
                  suggest(name, names));
}

PlanTask make_teammate(const std::string& name, const PlanTask* specialist, const Choice& choice) {
    PlanTask teammate = specialist != nullptr ? *specialist : PlanTask();
    teammate.specialty = std::exchange(teammate.name, name);
    teammate.part = Part::Teammate;
    teammate.claims = true;
    teammate.prompt = {{.text = messages_text}};
    teammate.briefing = fmt::format(teammate_text, fmt::arg("name", name)) +
                        (teammate.briefing.empty() ? "" : "\n" + teammate.briefing + "\n");
    teammate.backends = choice.backends.empty() ? teammate.backends : choice.backends;
    teammate.model = choice.model.empty() ? teammate.model : choice.model;
    return teammate;
}

PlanTask make_task(const std::string& name, const std::string& title,
                   const std::string& description, bool with_goal) {
    const std::string_view text = trim(trim(description).empty() ? title : description);
    PlanTask task{
        .name = name,
        .prompt = {{.text = std::string(text)}, {.text = "\n\n"}},
        .title = clip(one_line(trim(title).empty() ? first_line(text) : title), max_title_bytes),
        .part = Part::Board};
    if (with_goal) {
        task.prompt.insert(task.prompt.end(), {{.text = "It is one part of this goal:\n<goal>\n"},
                                               {.value = Value::Task},
                                               {.text = "\n</goal>\n\n"}});
    }
    task.prompt.insert(task.prompt.end(), {{.value = Value::Results}, {.text = task_text}});
    return task;
}

bool is_teammates_prompt(std::string_view text) {
    return text.find(trim(task_text)) != text.npos || text.find(trim(messages_text)) != text.npos;
}

Plan team_plan(const Host& host, const Settings& settings, const char* target,
               const std::optional<std::string>& check) {
    const Config config = load_config(host.places());
    // Not in the braces below: g++ 12 destroys members twice if a nested initializer throws.
    const std::optional<Call> hook = quality_hook(host);
    const std::string command = check ? *check : check_command(config, host.places().workspace);
    Plan plan{.target = target,
              .source = target,
              .defaults = {.backends = config.backends,
                           .timeout_ms = settings.timeout_ms,
                           .retries = settings.max_retries},
              .briefing = {{.text = unattended_text}},
              .check_command = command,
              .team = Team{.health = settings.health,
                           .desk = Call{"mcp.desk"},
                           .server = {"mcp", "--socket"},
                           .hook = hook}};
    if (!plan.check_command.empty()) {
        plan.briefing.push_back(
            {.text = fmt::format("\nThe project's check command is: {}\n", plan.check_command)});
    }
    return plan;
}

Crew found_team(const Host& host, const Settings& settings, Founding founding, View& shown) {
    Plan plan = team_plan(host, settings, team_target);
    plan.task = std::move(founding.goal);
    plan.tasks = std::move(founding.tasks);
    plan.budget_micros = founding.budget ? read_budget(*founding.budget)
                                         : settings.budget.value_or(usual_team_budget);
    plan.fix_check = true;
    plan.team->stays_open = true;
    const RunSettings running{.parallel = settings.max_concurrency.value_or(0)};
    const auto started =
        host.get<Follow>("engine.start", {{"plan", plan}, {"settings", running}, {"detach", true}});
    shown.insert(shown.end(),
                 {view::text(fmt::format("Started the team {}, with a budget of {}.", started.run,
                                         format_usd(to_usd(*plan.budget_micros)))),
                  view::note("It runs in the background until `squads team shutdown`.")});
    return {host, started.run};
}

Descriptor lock_teams(const Host& host) {
    return lock_folder(host.places().project);
}

}  // namespace squads::teams
