#include "adoption.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "authoring.hpp"
#include "library.hpp"
#include "operations.hpp"

namespace squads::recipes {
namespace {

struct Demand {
    std::string step;
    std::optional<Permissions> permissions;  // Not set for a command, which has all the user's.
    Row allowed_tools;
    std::string run;
    std::string check;
    Row backends;
    std::string executor;
    SQUADS_FIELDS(step, permissions, allowed_tools, run, check, backends, executor)
};

Demand demand_of(const PlanTask& task, const Plan& plan, const Recipe& recipe) {
    Demand demand{task.name, std::nullopt, task.allowed_tools, task.command, task.check};
    demand.executor = task.executor.empty() ? plan.defaults.executor : task.executor;
    if (task.command.empty()) {
        demand.permissions = task.permissions.value_or(Permissions::Edit);
        demand.backends = task.backends.empty() ? recipe.backends : task.backends;
    }
    return demand;
}

// Plain lines, as a table would cut a long command short. No line of it can pass for one of ours.
std::string describe(const Demand& demand) {
    constexpr const char* powers[] = {"an agent that only reads", "an agent that edits the project",
                                      "an agent with FULL access: any command, any file"};
    std::string text = fmt::format(
        "{}: {}\n", demand.step,
        demand.permissions ? powers[static_cast<int>(*demand.permissions)] : "a shell command");
    const auto add = [&](std::string_view label, std::string_view value) {
        if (!value.empty()) {
            text += fmt::format("  {:8} {}\n", label,
                                replace_all(std::string(trim(value)), "\n", "\n         | "));
        }
    };
    add("runs", demand.run);
    add("tools", fmt::to_string(fmt::join(demand.allowed_tools, ", ")));
    add("check", demand.check == project_check ? "the project's own" : demand.check);
    add("backend", fmt::to_string(fmt::join(demand.backends, ", ")));
    add("executor", demand.executor);
    return text;
}

// What this machine lacks does not make the recipe wrong.
std::optional<double> worst_cost(const Host& host, Plan plan) {
    for (PlanTask& task : plan.tasks) {
        task.executor = local_executor;
    }
    plan.distrusted = false;
    try {
        return host.get<PlanPreview>("engine.check", {{"plan", plan}}).max_cost_usd;
    } catch (const Error& error) {
        const Row lacks{"missing_assistant", "unknown_backend", "permissions", "untrusted"};
        if (std::ranges::count(lacks, error.problem().code) == 0) {
            throw;
        }
        host.warn(error.what());
        return std::nullopt;
    }
}

Recipe read_strangers(const AdoptRequest& request) {
    const Document::Syntax syntax =
        Document::syntax_of(request.file)
            .value_or(trim(request.text).starts_with('{') ? Document::Syntax::Json
                                                          : Document::Syntax::Yaml);
    Recipe recipe = read_recipe({request.file, request.text, syntax});
    if (!recipe.extends.empty() &&
        (!is_plain_name(recipe.extends) || Document::syntax_of(recipe.extends))) {
        Field(recipe.document())["extends"].refuse(
            "bad_value", "a recipe from a registry can extend another only by its name");
    }
    return recipe;
}

// The user's own recipes come before the built-in ones, so this would change what a name runs.
void require_free_name(const Host& host, const Library& library, const AdoptRequest& request) {
    for (const RecipeFile& file : library.visible()) {
        if (file.name != request.name) {
            continue;
        }
        if (!request.force) {
            throw invalid(
                "exists",
                fmt::format("there is already a {} recipe called '{}'", file.source, file.name),
                "Give --force to add this one all the same.");
        }
        if (file.source == "project") {
            host.warn(fmt::format("in this project, {} comes first", file.path.string()));
        }
    }
}

}  // namespace

Reply adopt_recipe(const Host& host, const AdoptRequest& request) {
    const Library library(host.places());
    Recipe own = read_strangers(request);
    const SaveRequest where{.yaml = own.document().syntax() == Document::Syntax::Yaml,
                            .force = request.force};
    // What it extends is written out, so what is shown here is what runs in every project.
    Recipe recipe =
        library.complete(std::move(own), destination(host.places(), request.name, where));
    recipe.added_from = request.added_from;
    const Plan plan = plan_of(host, recipe);
    const std::optional<double> cost =
        request.added_from.empty() ? std::nullopt : worst_cost(host, plan);

    Reply reply{.data = {{"name", request.name},
                         {"description", recipe.description},
                         {"addedFrom", request.added_from},
                         {"maxCostUsd", cost},
                         {"saved", !request.dry_run}}};
    std::string asked;
    for (const PlanTask& task : plan.tasks) {
        const Demand demand = demand_of(task, plan, recipe);
        reply.data["steps"].push_back(demand);
        asked += describe(demand);
    }
    asked += cost ? fmt::format("\nIts caps add up to {}.\n", format_usd(*cost)) : "";
    reply.view = {view::heading(request.name),
                  view::text(one_line(recipe.description) + "\n\n" + asked)};
    if (request.dry_run) {
        reply.view.push_back(view::note("Nothing was saved."));
        return reply;
    }
    require_free_name(host, library, request);
    const Reply saved = save_recipe(host, std::move(recipe), request.name, where);
    reply.data["path"] = saved.data["path"];
    reply.view.push_back(saved.view.front());
    reply.view.push_back(view::note(fmt::format(
        "It runs in a sandbox, where there is one. Read its prompts with `squads show {}`.",
        shell_quote(request.name))));
    return reply;
}

}  // namespace squads::recipes
