// `new` and `export`: the commands that write a recipe file.
#pragma once

#include <squads/host.hpp>

#include "recipe.hpp"

namespace squads::recipes {

struct SaveRequest {
    std::string recipe;  // To copy; for `export`.
    std::string name;
    std::string to;
    bool project = false;
    bool yaml = false;
    bool force = false;
    SQUADS_FIELDS(recipe, name, to, project, yaml, force)
};

fs::path destination(const Places& places, const std::string& name, const SaveRequest& request);
Reply save_recipe(const Host& host, Recipe recipe, const std::string& name,
                  const SaveRequest& request);

Reply new_recipe(const Host& host, const SaveRequest& request);
Reply export_recipe(const Host& host, const SaveRequest& request);

}  // namespace squads::recipes
