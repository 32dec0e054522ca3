// Turns a squad, or one agent, into a plan for the engine.
#pragma once

#include <squads/budget.hpp>
#include <squads/catalog.hpp>

#include "project.hpp"

namespace squads::roster {

// What "SQUAD", "SQUAD/AGENT" or "/AGENT" names. The last is an agent of no squad.
struct Target {
    Squad squad;
    std::string agent;
};
Target read_target(const Project& project, const std::string& target);

// Empty unless all its steps are agents. Refuses a declared one that names another.
Row pipeline_of(const Project& project, const Squad& squad);

Plan plan_for(const Host& host, const catalog::PlanRequest& request, bool with_memory);

// The library's agents, as a team's teammates would be made of them.
Reply specialists(const Host& host, const Nothing&);

Reply plan_squad(const Host& host, const catalog::PlanRequest& request);
Reply squad_caps(const Host& host, const CapsRequest& request);

}  // namespace squads::roster
