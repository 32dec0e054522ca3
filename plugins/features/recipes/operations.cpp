#include "operations.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/diagram.hpp>
#include <squads/support/format.hpp>

#include "library.hpp"
#include "placeholders.hpp"
#include "writer.hpp"

namespace squads::recipes {
namespace {

// Squad's own, so that its users' recipes behave as they did.
constexpr const char* usual_model = "sonnet";
constexpr std::int64_t usual_timeout_ms = 300'000;

constexpr const char* briefing =
#include "briefing.md.inc"
    ;

struct Loaded {
    RecipeFile file;
    Recipe recipe;
};

Loaded load(const Host& host, const std::string& target) {
    const Library library(host.places());
    RecipeFile file = library.get(target);
    Recipe recipe = library.load(file);
    return {std::move(file), std::move(recipe)};
}

Plan plan_of_file(const Host& host, const Loaded& loaded,
                  const std::optional<std::string>& given_check = {}) {
    Plan plan = plan_of(host, loaded.recipe, given_check);
    plan.source = loaded.file.source == "built-in" ? "built-in recipe" : plan.source;
    return plan;
}

std::string limits_of(const PlanTask& task, const Plan& plan) {
    Row parts;
    if (!task.depends_on.empty()) {
        parts.push_back(fmt::format("after {}", fmt::join(task.depends_on, ", ")));
    }
    if (task.command.empty()) {
        parts.insert(parts.end(), task.backends.begin(), task.backends.end());
        parts.push_back(task.model.empty() ? plan.defaults.model : task.model);
        parts.emplace_back(name_of(task.permissions.value_or(Permissions::Edit)));
        parts.insert(parts.end(), task.allowed_tools.begin(), task.allowed_tools.end());
        if (task.cap_micros || !plan.budget_micros) {
            parts.push_back("up to " +
                            format_usd(to_usd(task.cap_micros.value_or(plan.defaults.cap_micros))));
        }
    }
    if (!task.check.empty()) {
        parts.push_back("check: " + task.check);
    }
    const std::int64_t timeout = task.timeout_ms.value_or(plan.defaults.timeout_ms);
    parts.push_back(timeout == 0 ? "no timeout" : format_duration(timeout));
    return fmt::to_string(fmt::join(parts, " · "));
}

}  // namespace

Plan plan_of(const Host& host, const Recipe& recipe,
             const std::optional<std::string>& given_check) {
    const Config config = load_config(host.places());
    const std::string check = given_check.value_or(check_command(config, host.places().workspace));
    return {.target = recipe.name,
            .source = recipe.document().path().string(),
            .tasks = compile_steps(recipe, check),
            .defaults = {.backends = recipe.backends.empty() ? config.backends : recipe.backends,
                         .model = usual_model,
                         .timeout_ms = usual_timeout_ms,
                         .workspace = recipe.workspace,
                         .executor = recipe.executor},
            .briefing = cut_prompt(briefing, {}),
            .budget_micros = recipe.budget,
            .check_command = check,
            .fix_check = recipe.fix_check.value_or(false),
            .distrusted = !recipe.added_from.empty()};
}

Reply list_recipes(const Host& host, const catalog::ListRequest& request) {
    if (!request.wants(request.recipes)) {
        return {};
    }
    const Library library(host.places());
    Json recipes = Json::array();
    std::vector<Row> rows;
    for (const RecipeFile& file : library.visible()) {
        try {
            const Recipe recipe = library.load(file);
            Row steps;
            for (const Step& step : recipe.steps) {
                steps.push_back(step.task.name);
            }
            recipes.push_back({{"name", file.name},
                               {"description", recipe.description},
                               {"source", file.source},
                               {"path", file.path},
                               {"agents", steps}});
            rows.push_back({file.name, file.source, std::to_string(steps.size()),
                            recipe.headline.empty() ? recipe.description : recipe.headline});
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }
    return {.data = {{"recipes", std::move(recipes)}},
            .view = {view::heading("Recipes"),
                     view::table({"recipe", "from", "steps", ""}, std::move(rows))}};
}

Reply find_recipe(const Host& host, const catalog::Lookup& request) {
    std::vector<catalog::Match> matches;
    if (Library(host.places()).find(request.target)) {
        // Any file may hold a recipe, but one in markdown is more likely a plan.
        matches.push_back({"recipe", request.target, "recipes.plan", "recipes.show",
                           "recipes.validate", fold_case(request.target).ends_with(".md")});
    }
    return {.data = matches};
}

Reply plan_recipe(const Host& host, const catalog::PlanRequest& request) {
    if (request.lead || !request.agent.empty()) {
        throw invalid(
            "usage",
            fmt::format("--lead and --agent are for squads, and '{}' is a recipe", request.target));
    }
    Plan plan = plan_of_file(host, load(host, request.target), request.check);
    plan.task = request.task;
    return {.data = plan};
}

Reply show_recipe(const Host& host, const catalog::ShowRequest& request) {
    const Loaded loaded = load(host, request.target);
    const Recipe& recipe = loaded.recipe;
    const Plan plan = plan_of_file(host, loaded);
    if (request.mermaid || request.graph) {
        return diagram_reply(plan.tasks, request.mermaid);
    }
    Reply reply{.data = parse_json(write_recipe(recipe, Document::Syntax::Json))};
    reply.data["path"] = loaded.file.path;
    reply.view = {
        view::heading(recipe.name), view::text(recipe.description),
        view::note(plan.source + (recipe.budget
                                      ? " · up to " + format_usd(to_usd(*recipe.budget)) + " in all"
                                      : "")),
        view::text("\n" + draw_tree(plan.tasks))};
    if (plan.distrusted) {
        reply.view.insert(reply.view.end() - 1,
                          view::note("Added from " + recipe.added_from +
                                     ", so it runs in a sandbox where there is one."));
    }
    for (const Step& step : recipe.steps) {
        const PlanTask& task = step.task;
        reply.view.insert(reply.view.end(),
                          {view::heading(task.name + (task.role.empty() ? "" : ": " + task.role)),
                           view::note(limits_of(task, plan)),
                           view::text(task.command.empty() ? step.prompt : "$ " + task.command)});
    }
    return reply;
}

Reply validate_recipe(const Host& host, const catalog::Lookup& request) {
    const Loaded loaded = load(host, request.target);
    const auto preview =
        host.get<PlanPreview>("engine.check", {{"plan", plan_of_file(host, loaded)}});
    return {.data = {{"valid", true},
                     {"name", preview.target},
                     {"path", loaded.file.path},
                     {"steps", preview.tasks.size()},
                     {"maxCostUsd", preview.max_cost_usd}},
            .view = {view::text(fmt::format("{} is valid: {}, capped at {}.", preview.target,
                                            format_count(preview.tasks.size(), "step"),
                                            format_usd(preview.max_cost_usd)))}};
}

}  // namespace squads::recipes
