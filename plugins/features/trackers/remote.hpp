// Which tracker's repository a git remote is.
#pragma once

#include <squads/tables.hpp>
#include <squads/tracker.hpp>

#include "settings.hpp"

namespace squads::trackers {

using Offers = std::vector<Offer<TrackerInfo>>;

// Its type is empty if the project has no such remote, or no tracker knows it.
Choice recognise_remote(const Host& host, const Settings& settings, const Offers& offers);

}  // namespace squads::trackers
