#include <squads/plugin.hpp>

#include "adoption.hpp"
#include "authoring.hpp"
#include "operations.hpp"
#include "verdict.hpp"

namespace squads::recipes {
namespace {

std::vector<Argument> with_destination(std::vector<Argument> arguments) {
    arguments.insert(
        arguments.end(),
        {{"project", "--project", ArgumentType::Flag, "",
          "Save it in the project, not in ~/.squad/recipes"},
         {"to", "--to", ArgumentType::Text, "PATH", "Save it in this file or folder; - prints it"},
         {"yaml", "--yaml", ArgumentType::Flag, "", "Write YAML, not JSON"},
         {"force", "-f,--force", ArgumentType::Flag, "", "Replace an existing file"}});
    return arguments;
}

void declare(Plugin& plugin) {
    plugin.operation({.name = "recipes.list", .topic = catalog::list_topic}, list_recipes);
    plugin.operation({.name = "recipes.find", .topic = catalog::find_topic}, find_recipe);
    plugin.operation({.name = "recipes.plan"}, plan_recipe);
    plugin.operation({.name = "recipes.judge"}, judge_review);
    plugin.operation({.name = "recipes.review"}, equip_reviewer);
    plugin.operation({.name = "recipes.show"}, show_recipe);
    plugin.operation({.name = "recipes.validate"}, validate_recipe);
    plugin.operation({.name = "recipes.adopt"}, adopt_recipe);
    plugin.operation({.name = "recipes.new",
                      .command = "new",
                      .group = "Definitions",
                      .summary = "Start a recipe of your own",
                      .example = "squads new triage --project --yaml",
                      .arguments = with_destination({{.name = "name", .help = "What to call it"}})},
                     new_recipe);
    plugin.operation({.name = "recipes.export",
                      .command = "export",
                      .group = "Definitions",
                      .summary = "Copy a recipe, to change it",
                      .example = "squads export feature --rename my-feature --yaml",
                      .arguments = with_destination(
                          {{.name = "recipe",
                            .help = "The recipe to copy",
                            .required = true,
                            .completion = "catalog.names"},
                           {"name", "--rename", ArgumentType::Text, "",
                            "The copy's name; without one it overrides the original"}})},
                     export_recipe);
}

}  // namespace
}  // namespace squads::recipes

SQUADS_PLUGIN(plugin, "recipes", "feature", SQUADS_VERSION, "Reads and writes recipes") {
    squads::recipes::declare(plugin);
}
