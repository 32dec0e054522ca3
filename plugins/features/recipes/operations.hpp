#pragma once

#include <squads/catalog.hpp>
#include <squads/host.hpp>

#include "recipe.hpp"

namespace squads::recipes {

Plan plan_of(const Host& host, const Recipe& recipe,
             const std::optional<std::string>& given_check = {});

Reply list_recipes(const Host& host, const catalog::ListRequest& request);
Reply find_recipe(const Host& host, const catalog::Lookup& request);
Reply plan_recipe(const Host& host, const catalog::PlanRequest& request);
Reply show_recipe(const Host& host, const catalog::ShowRequest& request);
Reply validate_recipe(const Host& host, const catalog::Lookup& request);

}  // namespace squads::recipes
