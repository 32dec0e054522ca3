#include "adoption.hpp"

#include <fmt/format.h>

#include <squads/catalog.hpp>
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
    // A stranger's recipe cannot choose to leave the sandbox.
    if (demand.executor == local_executor) {
        demand.executor = any_sandbox;
    }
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
// Beside a squad or an agent, it would make the name ambiguous.
void require_free_name(const Host& host, const Library& library, const AdoptRequest& request) {
    const auto refuse = [&](const std::string& holder) {
        const std::string message =
            fmt::format("there is already a {} called '{}'", holder, request.name);
        if (!request.force && !request.dry_run) {
            throw invalid("exists", message, "Give --force to add this one all the same.");
        }
        if (!request.force) {
            host.warn(message + ", so adding this one takes --force");
        }
    };
    for (const RecipeFile& file : library.visible()) {
        if (file.name != request.name) {
            continue;
        }
        refuse(file.source + " recipe");
        if (file.source == "project") {
            host.warn(fmt::format("in this project, {} comes first", file.path.string()));
        }
    }
    for (const Reply& reply : host.gather(catalog::find_topic, catalog::Lookup{request.name})) {
        for (const catalog::Match& match : reply.data.get<std::vector<catalog::Match>>()) {
            if (match.kind != "recipe" && !match.weak) {
                refuse(match.kind);
                host.warn(
                    fmt::format("beside this recipe, `squads run` needs {0}:{1} or recipe:{1}",
                                match.kind, request.name));
            }
        }
    }
}

}  // namespace

Reply adopt_recipe(const Host& host, const AdoptRequest& request) {
    const bool is_publishers = request.added_from.empty();
    const Library library =
        is_publishers ? Library(host.places(), request.siblings) : Library(host.places());
    Recipe own = read_strangers(request);
    const SaveRequest where{.yaml = own.document().syntax() == Document::Syntax::Yaml,
                            .force = request.force};
    // What it extends is written out, so what is shown here is what runs in every project.
    const fs::path path = is_publishers ? library.get(request.name).path
                                        : destination(host.places(), request.name, where);
    Recipe recipe = library.complete(std::move(own), path);
    recipe.added_from = request.added_from;
    const Plan plan = plan_of(host, recipe);
    const std::optional<double> cost = is_publishers ? std::nullopt : worst_cost(host, plan);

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
    if (!is_publishers) {
        require_free_name(host, library, request);
    }
    if (request.dry_run) {
        reply.view.push_back(view::note("Nothing was saved."));
        return reply;
    }
    const Reply saved = save_recipe(host, std::move(recipe), request.name, where);
    reply.data["path"] = saved.data["path"];
    reply.view.push_back(saved.view.front());
    reply.view.push_back(view::note(fmt::format(
        "It runs in a sandbox, where there is one. Read its prompts with `squads show {}`.",
        shell_quote(request.name))));
    return reply;
}

}  // namespace squads::recipes
