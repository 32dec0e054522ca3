#include "recipe.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/graph.hpp>
#include <unordered_set>

#include "placeholders.hpp"
#include "verdict.hpp"

namespace squads::recipes {
namespace {

constexpr std::string_view recipe_keys[] = {"name",     "description", "headline",     "extends",
                                            "agents",   "backend",     "maxBudgetUsd", "workspace",
                                            "fixCheck", "executor",    "addedFrom",    "$schema"};
constexpr std::string_view step_keys[] = {
    "name",       "description",  "prompt",  "run",      "dependsOn",   "model",   "maxBudgetUsd",
    "timeoutSec", "allowedTools", "backend", "provider", "permissions", "retries", "workspace",
    "check",      "rework",       "reviews", "approval", "executor"};

std::string optional_text(const Field& field) {
    return field ? field.text() : "";
}

void read_agent_settings(const Field& field, PlanTask& task) {
    if (field["backend"] && field["provider"]) {
        field["provider"].refuse("bad_value", "'backend' and 'provider' mean the same; give one");
    }
    task.backends = field[field["provider"] ? "provider" : "backend"].texts();
    task.allowed_tools = field["allowedTools"].texts();
    if (const Field model = field["model"]) {
        task.model = model.nonblank_text();
    }
    if (const Field permissions = field["permissions"]) {
        task.permissions = permissions.choice<Permissions>();
    }
    if (const Field cap = field["maxBudgetUsd"]) {
        task.cap_micros = cap.dollars();
    }
}

// Ignoring `permissions: read` on a command would promise something that does not hold.
void refuse_agent_settings(const Field& field) {
    for (const std::string_view key : {"prompt", "model", "backend", "provider", "allowedTools",
                                       "permissions", "maxBudgetUsd"}) {
        if (field[key]) {
            field[key].refuse("bad_value", fmt::format("a step with 'run' cannot have '{}'", key));
        }
    }
}

Step read_step(const Field& item, size_t position) {
    const Field numbered = item.about(fmt::format("step {}", position + 1));
    if (!numbered.is_map() || !numbered["name"]) {
        numbered.allow_only(step_keys);
    }
    PlanTask task{.name = numbered["name"].nonblank_text()};
    const Field field = item.about(fmt::format("step '{}'", clip(task.name, 120)));
    field.allow_only(step_keys);
    task.role = optional_text(field["description"]);
    task.depends_on = field["dependsOn"].texts();
    if (const Field timeout = field["timeoutSec"]) {
        task.timeout_ms = timeout.seconds_as_ms();
    }
    if (const Field retries = field["retries"]) {
        task.retries = retries.whole_number(0, 1000);
    }
    if (const Field rework = field["rework"]) {
        task.rework = rework.whole_number(0, 100);
    }
    if (const Field approval = field["approval"]; approval && approval.yes_or_no()) {
        const std::string what = field["run"] ? "It runs: " + field["run"].text() : task.role;
        task.approval =
            fmt::format("Start the step '{}'?{}{}", task.name, what.empty() ? "" : "\n", what);
    }
    task.workspace = fold_case(trim(optional_text(field["workspace"])));
    task.executor = fold_case(trim(optional_text(field["executor"])));
    task.check = field["check"] ? read_check(field["check"]) : "";
    if (const Field command = field["run"]) {
        refuse_agent_settings(field);
        task.command = command.nonblank_text();
        return {std::move(task), "", field, field["reviews"].texts()};
    }
    if (!field["prompt"]) {
        field.refuse("missing_key", "it needs a 'prompt', or a command to 'run'");
    }
    read_agent_settings(field, task);
    return {std::move(task), field["prompt"].nonblank_text(), field, field["reviews"].texts()};
}

void check_reviews(const Recipe& recipe, const TaskGraph& graph) {
    for (size_t position = 0; position < recipe.steps.size(); ++position) {
        const Step& step = recipe.steps[position];
        for (const std::string& name : step.reviews) {
            const std::optional<size_t> reviewed = graph.find(name);
            if (!reviewed || !graph.is_ancestor(*reviewed, position)) {
                step.source["reviews"].refuse(
                    "bad_value",
                    fmt::format("it reviews '{}', which is no step that it depends on", name),
                    reviewed ? fmt::format("Add '{}' to its dependsOn.", name) : "");
            }
        }
    }
}

}  // namespace

Recipe read_recipe(Document document) {
    Recipe recipe{.documents = {std::make_shared<const Document>(std::move(document))}};
    const Field root(recipe.document());
    root.allow_only(recipe_keys);
    recipe.name = root["name"].nonblank_text();
    recipe.description = optional_text(root["description"]);
    recipe.headline = optional_text(root["headline"]);
    recipe.extends = optional_text(root["extends"]);
    recipe.added_from = optional_text(root["addedFrom"]);
    recipe.backends = root["backend"].texts();
    if (const Field budget = root["maxBudgetUsd"]) {
        recipe.budget = budget.dollars();
    }
    recipe.workspace = fold_case(trim(optional_text(root["workspace"])));
    recipe.executor = fold_case(trim(optional_text(root["executor"])));
    if (const Field fix = root["fixCheck"]) {
        recipe.fix_check = fix.yes_or_no();
    }
    if (!root["agents"] && !recipe.extends.empty()) {
        return recipe;
    }
    const std::vector<Field> items = root["agents"].items();
    if (items.empty() && recipe.extends.empty()) {
        root["agents"].refuse("bad_value", "'agents' needs at least one step");
    }
    if (items.size() > max_tasks) {
        root["agents"].refuse("limit", fmt::format("{} steps are more than the limit of {}",
                                                   items.size(), max_tasks));
    }
    recipe.steps.reserve(items.size());
    for (const Field& item : items) {
        recipe.steps.push_back(read_step(item, recipe.steps.size()));
    }
    return recipe;
}

Recipe extend(Recipe parent, Recipe child) {
    std::unordered_map<std::string, size_t> replaceable;
    for (size_t position = 0; position < parent.steps.size(); ++position) {
        replaceable.emplace(parent.steps[position].task.name, position);
    }
    for (Step& step : child.steps) {
        // Each is replaced once, so that a name which the child has twice is still refused.
        if (const auto replaced = replaceable.extract(step.task.name)) {
            parent.steps[replaced.mapped()] = std::move(step);
        } else {
            parent.steps.push_back(std::move(step));
        }
    }
    child.steps = std::move(parent.steps);
    const auto inherit = [](auto& own, const auto& parents) {
        if (detail::is_blank(own)) {
            own = parents;
        }
    };
    inherit(child.description, parent.description);
    inherit(child.headline, parent.headline);
    inherit(child.added_from, parent.added_from);
    inherit(child.backends, parent.backends);
    inherit(child.budget, parent.budget);
    inherit(child.workspace, parent.workspace);
    inherit(child.executor, parent.executor);
    inherit(child.fix_check, parent.fix_check);
    child.documents.insert(child.documents.end(), parent.documents.begin(), parent.documents.end());
    return child;
}

std::vector<PlanTask> compile_steps(const Recipe& recipe, const std::string& check_command) {
    Vocabulary vocabulary{.check_command = check_command};
    for (const Step& step : recipe.steps) {
        vocabulary.steps.insert(step.task.name);
    }
    std::vector<PlanTask> tasks;
    tasks.reserve(recipe.steps.size());
    for (const Step& step : recipe.steps) {
        PlanTask& task = tasks.emplace_back(step.task);
        try {
            refuse_placeholders_in_command(task.command, vocabulary);
            task.prompt = cut_prompt(step.prompt, vocabulary, task.depends_on);
        } catch (const Error& error) {
            step.source[task.command.empty() ? "prompt" : "run"].refuse(
                error.problem().code, error.what(), error.problem().hint);
        }
        try {
            refuse_placeholders_in_command(task.check, vocabulary);
        } catch (const Error& error) {
            step.source["check"].refuse(error.problem().code, error.what());
        }
        if (!step.reviews.empty()) {
            task.judges.push_back({"recipes.judge", VerdictRequest{task.name, step.reviews}});
        }
        if (!step.reviews.empty() && task.command.empty()) {
            task.prompt.push_back({.text = "\n" + ask_for_verdict(step.reviews)});
        }
    }
    try {
        check_reviews(recipe, TaskGraph(tasks));
    } catch (const TaskError& error) {
        constexpr std::string_view key_of_part[] = {"name", "dependsOn", "prompt"};
        recipe.steps[error.task].source.about("")[key_of_part[static_cast<int>(error.part)]].refuse(
            error.problem().code, error.what(), error.problem().hint);
    }
    return tasks;
}

}  // namespace squads::recipes
