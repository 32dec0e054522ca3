#include "commands.hpp"
#include "source.hpp"

namespace squads::registry {
namespace {

Reply show_settings(const Host& host, const SettingsRequest& request) {
    return {.data = settings_for(host, request)};
}

void declare(Plugin& plugin) {
    const char* group = "Registry";
    const Argument index{"index", "--index", ArgumentType::Text, "LOCATION",
                         "The index's address or path, in place of SQUAD_REGISTRY_INDEX"};
    const Argument offline{"offline", "--offline", ArgumentType::Flag, "",
                           "Use only what has been fetched before"};
    plugin.operation({.name = "registry.search",
                      .command = "search",
                      .group = group,
                      .summary = "Find recipes in a registry, or on this machine",
                      .example = "squads search auth",
                      .arguments = {{.name = "query",
                                     .type = ArgumentType::Words,
                                     .help = "Words of a name, a description or a tag"},
                                    index,
                                    {"refresh", "--refresh", ArgumentType::Flag, "",
                                     "Ask the server even if the copy is less than a day old"},
                                    offline}},
                     search);
    plugin.operation(
        {.name = "registry.add",
         .command = "add",
         .group = group,
         .summary = "Save a registry's recipe in ~/.squad/recipes",
         .example = "squads add auth-flow --dry-run",
         .arguments = {{.name = "name", .help = "As `search` shows it", .required = true},
                       index,
                       {"force", "-f,--force", ArgumentType::Flag, "",
                        "Replace or override a recipe of that name"},
                       {"dryRun", "--dry-run", ArgumentType::Flag, "",
                        "Show what it asks for, and save nothing"},
                       offline}},
        add);
    plugin.operation(
        {.name = "registry.build",
         .command = "index",
         .group = group,
         .summary = "Write a registry's index.json for a folder of recipes",
         .example = "squads index ./recipes",
         .arguments = {{.name = "folder", .help = "Where the recipes are", .required = true}}},
        build_index);
    plugin.operation({.name = "registry.settings"}, show_settings);
}

}  // namespace
}  // namespace squads::registry

SQUADS_PLUGIN(plugin, "registry", "feature", SQUADS_VERSION, "Finds, adds and publishes recipes") {
    squads::registry::declare(plugin);
}
