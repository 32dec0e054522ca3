#include "planning.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/catalog.hpp>
#include <squads/squad.hpp>
#include <squads/support/format.hpp>

namespace squads::tonight {
namespace {

constexpr std::string_view goal_text =
#include "goal.md.inc"
    ;
constexpr std::string_view no_goal_text =
#include "no_goal.md.inc"
    ;
constexpr std::string_view next_round_text =
#include "next_round.md.inc"
    ;

struct Errand {
    std::string target;
    std::string title;
    std::string text;
    Priority priority = Priority::P3;
};

std::string describe_goal(const Goal& goal) {
    std::string text = goal.description;
    text +=
        goal.metrics.empty() ? "" : fmt::format("\nMeasured by: {}", fmt::join(goal.metrics, ", "));
    text += goal.target ? "\nTarget: " + *goal.target : "";
    return text + (goal.progress ? "\nProgress so far: " + *goal.progress : "");
}

std::vector<Errand> errands_for(const Host& host, const Row& targets) {
    std::vector<Errand> errands;
    std::set<std::string> seen;
    std::set<std::string> squads;
    for (const std::string& typed : targets) {
        const std::string name = typed.substr(0, typed.find('/'));
        if (trim(name).empty()) {
            throw invalid("usage", fmt::format("'{}' names no squad", typed),
                          "A target is SQUAD or SQUAD/AGENT.");
        }
        const SquadSummary squad =
            host.get<std::vector<SquadSummary>>("squads.all", SquadName{name}).at(0);
        const std::string target =
            squad.name + (typed == name + "/" ? "" : typed.substr(name.size()));
        if (!seen.insert(target).second) {
            continue;
        }
        if (!squads.insert(squad.name).second &&
            std::ranges::count(squad.goals, false, &Goal::completed) > 0) {
            host.warn(
                fmt::format("{} has the same goals as an earlier target, so each will be worked at "
                            "and paid for again",
                            target));
        }
        const size_t before = errands.size();
        for (const Goal& goal : squad.goals) {
            if (!goal.completed) {
                errands.push_back({target,
                                   fmt::format("{} goal {}: {}", target, goal.index,
                                               clip(one_line(goal.description), 200)),
                                   describe_goal(goal), goal.priority});
            }
        }
        if (errands.size() == before) {
            host.warn(
                fmt::format("{} has no open goal, so it will follow its instructions", target));
            errands.push_back(
                {target, target + ": its standing instructions", std::string(trim(no_goal_text))});
        }
    }
    std::ranges::stable_sort(errands, {}, &Errand::priority);
    return errands;
}

template <class Rename>
void rename_tasks(std::vector<PlanTask>& tasks, const Rename& renamed) {
    for (PlanTask& task : tasks) {
        task.name = renamed(task.name);
        std::ranges::transform(task.depends_on, task.depends_on.begin(), renamed);
        for (PromptPart& part : task.prompt) {
            part.artifact = part.artifact.empty() ? "" : renamed(part.artifact);
        }
    }
}

// Under a budget an agent has no cap unless it names one, and one runaway would have the night's
// money. A squad's `perRun` covers a round, so its agents share that.
void cap_tasks(Plan& squad) {
    double sum = 0;
    for (PlanTask& task : squad.tasks) {
        task.cap_micros =
            task.cap_micros.value_or(squad.budget_micros.value_or(squad.defaults.cap_micros));
        sum += static_cast<double>(*task.cap_micros);
    }
    if (const auto per_run = static_cast<double>(squad.budget_micros.value_or(0));
        squad.budget_micros && sum > per_run) {
        for (PlanTask& task : squad.tasks) {
            task.cap_micros =
                static_cast<Micros>(static_cast<double>(*task.cap_micros) * per_run / sum);
        }
    }
}

// One plan has the tasks of several squads, so each takes its squad's defaults along.
void adopt(PlanTask& task, const TaskDefaults& defaults, const Errand& errand, const Terms& terms) {
    task.title = errand.title;
    task.backends = task.backends.empty() ? defaults.backends : task.backends;
    task.model = task.model.empty() ? defaults.model : task.model;
    task.executor = task.executor.empty() ? defaults.executor : task.executor;
    task.timeout_ms = task.timeout_ms.value_or(defaults.timeout_ms);
    task.rework = std::min(task.rework.value_or(terms.max_retries), terms.max_retries);
    task.permissions = std::min(task.permissions.value_or(Permissions::Edit), Permissions::Edit);
    task.workspace = worktree_kind;
    task.check = terms.no_check ? no_check : task.check;
    task.environment["SQUADS_TRIGGER"] = night_target;
    task.environment[stop_variable] = format_iso_time(terms.stop_at);
    task.environment[cap_variable] = to_text(terms.cost_cap);
    std::ranges::replace(task.prompt, PromptPart{.value = Value::Task},
                         PromptPart{.text = fmt::format(fmt::runtime(trim(goal_text)),
                                                        fmt::arg("goal", errand.text))});
}

}  // namespace

Plan plan_night(const Host& host, const Terms& terms) {
    Plan night{.target = night_target, .source = fmt::to_string(fmt::join(terms.targets, ", "))};
    int number = 0;
    for (const Errand& errand : errands_for(host, terms.targets)) {
        auto squad =
            host.get<Plan>("squads.plan", catalog::PlanRequest{.target = errand.target,
                                                               .task = "Goal: " + errand.text,
                                                               .check = terms.check});
        ++number;
        cap_tasks(squad);
        rename_tasks(squad.tasks,
                     [&](const std::string& name) { return TaskName{number, 1, name}.text(); });
        squad.tasks.at(0).paused = number > 1;
        for (PlanTask& task : squad.tasks) {
            adopt(task, squad.defaults, errand, terms);
            night.tasks.push_back(std::move(task));
        }
        night.briefing = std::move(squad.briefing);
        night.check_command = terms.no_check ? "" : squad.check_command;
    }
    night.defaults.workspace = worktree_kind;
    return night;
}

std::vector<PlanTask> next_round(const Host& host, const Night& night, const Pursuit& goal) {
    std::vector<PlanTask> tasks;
    tasks.reserve(goal.rounds.front().size());
    for (const TaskReport& task : goal.rounds.front()) {
        tasks.push_back(
            host.get<PlanTask>("journal.task", {{"id", night.run.id}, {"task", task.task}}));
    }
    rename_tasks(tasks, [&](const std::string& old) {
        TaskName name = TaskName::parse(old).value();
        name.round = static_cast<int>(goal.rounds.size()) + 1;
        return name.text();
    });
    const std::string& last = goal.rounds.back().back().task;
    PlanTask& first = tasks.front();
    first.paused = false;
    first.depends_on = {last};
    first.prompt.push_back({.text = fmt::format("\n{}\n<previous_round>\n", next_round_text)});
    first.prompt.push_back({.artifact = last});
    first.prompt.push_back({.text = "\n</previous_round>\n"});
    return tasks;
}

}  // namespace squads::tonight
