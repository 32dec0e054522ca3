#pragma once

#include <squads/plan.hpp>

namespace squads::runs {

// Gives each editing task of a plan to all of these backends, "a,b", as "TASK+a" and "TASK+b".
void add_races(Plan& plan, const std::string& backends);

}  // namespace squads::runs
