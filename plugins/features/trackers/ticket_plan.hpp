// The run that solves one ticket.
#pragma once

#include "solving.hpp"

namespace squads::trackers {

std::string target_for(const Job& job);
Micros ticket_cap(const Places& places);

// It starts from HEAD, so that what is checked is what is published.
Plan plan_to_solve(const Places& places, const Job& job, const Ticket& ticket,
                   const std::optional<std::string>& check);

}  // namespace squads::trackers
