#include "race.hpp"

#include <squads/support/text.hpp>

namespace squads::runs {
namespace {

Row runners_in(const std::string& backends) {
    Row names;
    for (const std::string_view name : split(backends, ',')) {
        if (!trim(name).empty() && std::ranges::count(names, fold_case(trim(name))) == 0) {
            names.push_back(fold_case(trim(name)));
        }
    }
    if (names.size() < 2) {
        throw invalid("usage", "--race needs two backends or more, as in --race claude,codex");
    }
    return names;
}

// A review is a judgement, which no check can rank.
bool is_raced(const PlanTask& task) {
    return task.command.empty() && task.permissions != Permissions::Read &&
           task.check != no_check && task.judges.empty();
}

}  // namespace

void add_races(Plan& plan, const std::string& backends) {
    const Row runners = runners_in(backends);
    if (std::ranges::none_of(plan.tasks, is_raced)) {
        throw invalid("usage", "--race needs a task that edits files and has a check");
    }
    for (PlanTask& task : std::exchange(plan.tasks, {})) {
        if (!is_raced(task)) {
            plan.tasks.push_back(std::move(task));
            continue;
        }
        PlanTask race{.name = task.name, .backends = runners, .race = true};
        for (const std::string& backend : runners) {
            race.depends_on.push_back(racer_name(task.name, backend));
        }
        for (const std::string& backend : runners) {
            PlanTask& racer = plan.tasks.emplace_back(task);
            racer.name = racer_name(task.name, backend);
            racer.backends = {backend};
            racer.workspace = worktree_kind;
            racer.rivals = race.depends_on;
            std::erase(racer.rivals, racer.name);
        }
        plan.tasks.push_back(std::move(race));
    }
}

}  // namespace squads::runs
