#include "runner/assignment.hpp"

#include <fmt/format.h>
#include <squads/backend.h>

#include <numeric>
#include <squads/support/graph.hpp>
#include <squads/support/text.hpp>

namespace squads::runner {
namespace {

constexpr int usual_parallel = 4;
constexpr int usual_rework = 2;

// One argument of a new process can hold 128 KiB.
constexpr size_t max_command_bytes = 120 << 10;

class BackendChooser {
public:
    using Candidates = std::vector<const Backend*>;

    BackendChooser(const loader::Session& session, const Backends& backends, Purpose purpose)
        : session_(session), backends_(backends), purpose_(purpose) {}

    // Those of `names` that can be used; with no names, the first of all that suit.
    std::vector<Choice> choose(const Row& names, bool for_commands, Permissions permissions,
                               const std::string& model, const Executor* executor) {
        std::vector<Choice>& chosen = chosen_[{for_commands, names, permissions, model, executor}];
        if (!chosen.empty()) {
            return chosen;
        }
        for (const Backend* backend :
             usable(candidates(names, for_commands), names.empty(), permissions, executor)) {
            chosen.push_back({backend, for_commands ? "" : backends_.model_on(*backend, model)});
        }
        return chosen;
    }

private:
    Candidates candidates(const Row& names, bool for_commands) const {
        Candidates suited;
        Row choices;
        for (const Backend& backend : backends_.all) {
            if (backend.info.commands == for_commands &&
                (!names.empty() || for_commands ||
                 (backend.info.assistant && !backend.info.takes_program))) {
                suited.push_back(&backend);
                choices.push_back(backend.name);
            }
        }
        Candidates named;
        for (const std::string& name : names) {
            const std::string folded = fold_case(trim(name));
            auto found = std::ranges::find(suited, folded, &Backend::name);
            found = found != suited.end()
                        ? found
                        : std::ranges::find_if(suited, [&](const Backend* backend) {
                              return backend->info.answers_to(backend->name, folded);
                          });
            if (found == suited.end()) {
                const std::string guess = suggest(name, choices);
                throw invalid(
                    "unknown_backend",
                    fmt::format("there is no backend '{}'{}", name, why_absent(folded)),
                    fmt::format("{}Choose from: {}.", guess.starts_with("Did") ? guess + " " : "",
                                fmt::join(choices, ", ")));
            }
            named.push_back(*found);
        }
        return names.empty() ? suited : named;
    }

    std::string why_absent(const std::string& name) const {
        for (const SkippedPlugin& skipped : session_.registry().skipped()) {
            if (fs::path(skipped.path).stem() == name) {
                return fmt::format(": {} was skipped because {}", skipped.path, skipped.reason);
            }
        }
        for (const loader::InstalledPlugin& plugin : session_.registry().plugins()) {
            if (plugin.manifest.name == name && plugin.manifest.backend &&
                plugin.manifest.backend->takes_program) {
                return fmt::format(
                    ": it needs a program, as in `backends: {{mine: {{{}: [PROGRAM]}}}}` in "
                    "config.yaml",
                    name);
            }
        }
        return {};
    }

    static void require_usable(const Backend& backend, Permissions permissions,
                               const Executor* executor) {
        if (!backend.config.refusal.empty()) {
            throw invalid("untrusted", fmt::format("the backend '{}' cannot be used: {}",
                                                   backend.name, backend.config.refusal));
        }
        const bool is_here = backend.is_installed() || is_remote(executor);
        if (!is_here && !backend.info.keys.empty()) {
            throw invalid("missing_assistant",
                          fmt::format("the backend '{}' has no key: none of {} is set",
                                      backend.name, fmt::join(backend.info.keys, ", ")),
                          backend.info.login);
        }
        if (!is_here && (executor == nullptr || !executor->kind.detached)) {
            throw invalid(
                "missing_assistant",
                fmt::format("the assistant '{}' is not installed: there is no `{}` on PATH",
                            backend.name, backend.info.program),
                backend.info.install.empty()
                    ? ""
                    : fmt::format("Install it with `{}`, or try the run with --echo.",
                                  backend.info.install));
        }
        if (const std::string obstacle = backend.obstacle_to(permissions, confines(executor));
            !obstacle.empty()) {
            throw invalid(
                "permissions",
                fmt::format("the backend '{}' cannot hold an agent to '{}' permissions: {}",
                            backend.name, name_of(permissions), obstacle),
                "Choose another backend, or other permissions.");
        }
        backend.plugin->table<squads_backend_v1>(SQUADS_BACKEND_V1);
    }

    Candidates usable(const Candidates& candidates, bool any_will_do, Permissions permissions,
                      const Executor* executor) const {
        Candidates found;
        std::optional<Error> fault;
        for (auto backend = candidates.begin();
             backend != candidates.end() && (found.empty() || !any_will_do); ++backend) {
            try {
                require_usable(**backend, permissions, executor);
                found.push_back(*backend);
            } catch (const Error& error) {
                // That one is installed and cannot be used says more than that another is missing.
                fault = !fault || (fault->problem().code == "missing_assistant" &&
                                   (*backend)->is_installed())
                            ? error
                            : *fault;
            }
        }
        if (!found.empty()) {
            return found;
        }
        if (!fault) {
            throw invalid("unknown_backend", "no installed plugin can run it",
                          "See `squads plugin list`.");
        }
        if (purpose_ == Purpose::Run || (purpose_ == Purpose::Check && !any_will_do)) {
            throw Error(*fault);
        }
        if (warned_.insert(fault->what()).second) {
            session_.warn(fault->what());
        }
        return any_will_do ? Candidates{candidates.front()} : candidates;
    }

    const loader::Session& session_;
    const Backends& backends_;
    Purpose purpose_;
    std::map<std::tuple<bool, Row, Permissions, std::string, const Executor*>, std::vector<Choice>>
        chosen_;
    mutable std::set<std::string> warned_;
};

Assignment assign_task(const PlanTask& task, const Plan& plan, const RunSettings& settings,
                       BackendChooser& chooser, const Executor* executor) {
    const std::int64_t timeout_ms =
        settings.timeout_ms.value_or(task.timeout_ms.value_or(plan.defaults.timeout_ms));
    if (task.part == Part::Board) {
        return {.timeout_ms = timeout_ms};
    }
    if (!task.command.empty()) {
        if (task.command.size() > max_command_bytes) {
            throw invalid("limit", "its command is longer than the limit of 120 KiB",
                          "Move it into a script.");
        }
        if (task.command.find('\0') != std::string::npos) {
            throw invalid("bad_value", "its command holds a NUL character");
        }
        return {chooser.choose({}, true, Permissions::Full, "", executor), Permissions::Full,
                timeout_ms, "", executor};
    }
    Row names = task.backends.empty() ? plan.defaults.backends : task.backends;
    if (settings.backend) {
        if (trim(*settings.backend).empty()) {
            throw invalid("usage", "--backend needs a name", "`squads backends` lists them.");
        }
        const std::vector<std::string_view> given = split(*settings.backend, ',');
        names.assign(given.begin(), given.end());
    }
    const Permissions permissions = task.permissions.value_or(Permissions::Edit);
    if (task.plans_first) {
        chooser.choose(names, false, Permissions::Read, "", executor);
    }
    return {chooser.choose(
                names, false, permissions,
                settings.model.value_or(task.model.empty() ? plan.defaults.model : task.model),
                executor),
            permissions, timeout_ms, "", executor};
}

std::optional<Micros> cap_of(const PlanTask& task, const Plan& plan, const RunSettings& settings,
                             bool has_budget) {
    if (!has_budget) {
        return task.cap_micros.value_or(plan.defaults.cap_micros);
    }
    const bool uncapped =
        std::ranges::find(settings.uncapped, task.name) != settings.uncapped.end();
    return uncapped ? std::nullopt : task.cap_micros;
}

engine::TaskRules rules_for(const PlanTask& task, const Plan& plan, const RunSettings& settings,
                            const Assignment& assignment, Assignments& all) {
    engine::TaskRules rules{
        .cap = cap_of(task, plan, settings, all.rules.budget.has_value()),
        .retries = settings.retries.value_or(task.retries.value_or(plan.defaults.retries)),
        .rework = task.rework.value_or(usual_rework),
        .race = task.race,
        .question = task.approval,
        .part = task.part,
        .specialty = task.specialty,
        .claims = task.claims};
    rules.lanes.resize(assignment.choices.empty() ? 1 : 0);
    for (const Choice& choice : assignment.choices) {
        rules.paid |= choice.backend->info.paid && !task.race;
        rules.lanes.push_back(static_cast<engine::Lane>(choice.backend - all.backends->all.data()));
        if (!choice.backend->info.paid) {
            all.rules.free_lanes.insert(rules.lanes.back());
        }
    }
    return rules;
}

// What the other machine has to have for this task.
void note_needs(const Assignment& assignment, Venue& venue) {
    Row programs;
    for (const Choice& choice : assignment.choices) {
        programs.push_back(choice.backend->info.program);
        venue.confined |= choice.backend->is_confined_at(assignment.permissions, venue.sandboxed);
    }
    if (std::ranges::count(programs, "") == 0 && !programs.empty() &&
        std::ranges::count(venue.assistants, programs) == 0) {
        venue.assistants.push_back(std::move(programs));
    }
}

void require_executors(const loader::Session& session, Purpose purpose,
                       const std::vector<size_t>& positions, const Assignments& assignments) {
    for (Executor& executor : assignments.executors->all()) {
        for (const size_t task : positions) {
            if (executor.kind.remote && assignments.tasks[task].executor == &executor) {
                note_needs(assignments.tasks[task], executor.venue);
            }
        }
        try {
            if (purpose != Purpose::Check && std::ranges::any_of(positions, [&](size_t task) {
                    return assignments.tasks[task].executor == &executor;
                })) {
                assignments.executors->require(&executor);
            }
        } catch (const Error& error) {
            if (purpose == Purpose::Run) {
                throw;
            }
            session.warn(error.what());
        }
    }
}

void assign_each(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                 Purpose purpose, const std::vector<size_t>& positions,
                 const std::vector<bool>& finished, Assignments& result) {
    const TaskGraph graph(plan.tasks);
    BackendChooser chooser(session, *result.backends, purpose);
    result.tasks.resize(plan.tasks.size());
    result.rules.tasks.resize(plan.tasks.size());
    for (const size_t position : positions) {
        const PlanTask& task = plan.tasks[position];
        const bool is_teammate = task.part == Part::Teammate;
        try {
            if (task.part == Part::Board && !task.owner.empty() &&
                plan.tasks[graph.find(task.owner).value_or(position)].part != Part::Teammate) {
                throw invalid("unknown_teammate",
                              fmt::format("there is no teammate '{}'", task.owner));
            }
            if (std::ranges::any_of(graph.dependencies(position), [&](size_t other) {
                    return plan.tasks[other].part == Part::Teammate;
                })) {
                throw invalid("unknown_dependency",
                              "it can wait for a task, but not for a teammate");
            }
            result.tasks[position] =
                assign_task(task, plan, settings, chooser,
                            result.executors->choose(task.executor.empty() ? plan.defaults.executor
                                                                           : task.executor));
        } catch (const Error& error) {
            if (finished.empty() || !finished[position]) {
                Problem problem = error.problem();
                problem.message =
                    plan.team
                        ? fmt::format("{} '{}': {}", is_teammate ? "teammate" : "task", task.name,
                                      problem.message)
                        : fmt::format("{}: step '{}': {}", plan.source, task.name, problem.message);
                throw Error(error.status(), problem);
            }
            result.tasks[position].obstacle = error.what();
        }
        result.rules.tasks[position] =
            rules_for(task, plan, settings, result.tasks[position], result);
        result.rules.tasks[position].dependencies = graph.dependencies(position);
    }
    require_executors(session, purpose, positions, result);
}

}  // namespace

Assignments assign(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                   Purpose purpose, const std::vector<bool>& finished) {
    Assignments result{
        .rules = {.budget = settings.budget_micros ? settings.budget_micros : plan.budget_micros,
                  .parallel = static_cast<size_t>(settings.parallel.value_or(usual_parallel)),
                  .stays_open = plan.team && plan.team->stays_open,
                  .hooked = plan.team && plan.team->hook},
        .backends = std::make_shared<const Backends>(
            Backends::find(session, SetupRequest{plan.project, plan.distrusted}))};
    result.executors = std::make_shared<Executors>(session, plan, settings, result.backends->setup);
    std::vector<size_t> positions(plan.tasks.size());
    std::iota(positions.begin(), positions.end(), 0);
    assign_each(session, plan, settings, purpose, positions, finished, result);
    return result;
}

void assign_more(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                 const std::vector<size_t>& positions, Assignments& assignments) {
    assign_each(session, plan, settings, Purpose::Run, positions, {}, assignments);
}

void enrol(journal::TaskRecord& record, const PlanTask& task, const Assignment& assignment) {
    if (record.name.empty()) {
        record.status = task.paused ? TaskStatus::Paused : TaskStatus::Blocked;
        record.owner = task.part == Part::Board ? task.owner : "";
        record.agent =
            task.account.empty() ? task.name : task.account.substr(task.account.find('/') + 1);
    }
    record.name = task.name;
    record.account = task.account;
    record.title = task.title;
    record.depends_on = task.depends_on;
    record.part = task.part;
    if (!assignment.choices.empty()) {
        record.backend = assignment.choices[0].backend->name;
        record.model = assignment.choices[0].model;
    }
}

void bind(Plan& plan, Assignments& assignments, size_t task, size_t teammate) {
    PlanTask& bound = plan.tasks[task];
    const PlanTask& source = plan.tasks[teammate];
    Assignment& assignment = assignments.tasks[task];
    bound.owner = source.name;
    if (task != teammate) {
        const auto traits = [](auto& each) {
            return std::tie(each.role, each.briefing, each.permissions, each.allowed_tools,
                            each.equipment, each.environment, each.workspace, each.on_finish,
                            each.plans_first, each.placement);
        };
        traits(bound) = traits(source);
        assignment.choices = assignments.tasks[teammate].choices;
        assignment.executor = assignments.tasks[teammate].executor;
        assignments.rules.tasks[task].paid = assignments.rules.tasks[teammate].paid;
    }
    assignment.permissions =
        source.plans_first ? Permissions::Read : source.permissions.value_or(Permissions::Edit);
    if (task != teammate && !bound.check.empty() && !plan.arranged_by.empty()) {
        Row& checks =
            (bound.placement = bound.placement.value_or(Placement{shared_workspace}))->checks;
        const std::string& check = bound.check == project_check ? plan.check_command : bound.check;
        if (check == no_check) {
            checks.clear();
        } else if (!check.empty() && std::ranges::count(checks, check) == 0) {
            checks.insert(checks.begin(), check);
        }
    }
}

}  // namespace squads::runner
