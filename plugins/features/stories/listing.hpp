// What `list`, `status` and `doctor` say of stories and plans.
#pragma once

#include <squads/catalog.hpp>
#include <squads/doctor.hpp>

#include "shelf.hpp"

namespace squads::stories {

struct ShelfRequest {
    bool squads = false;
    bool agents = false;
    bool recipes = false;
    bool stories = false;
    bool plans = false;
    std::string feature;
    bool no_data = false;
    bool no_view = false;
    SQUADS_FIELDS(squads, agents, recipes, stories, plans, feature, no_data, no_view)
};

Reply list_shelf(const Host& host, const ShelfRequest& request);
Reply brief_shelf(const Host& host, const Nothing&);
Reply story_names(const Host& host, const Nothing&);
Reply check_shelf(const Host& host, const doctor::Request& request);

}  // namespace squads::stories
