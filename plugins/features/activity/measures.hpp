// The metrics that goals name, beside their latest values and the goals' targets.
#pragma once

#include "standing.hpp"

namespace squads::activity {

// Adds `metrics` to the data, and a table if any has a value. A store that is down is a warning.
void add_measures(const Host& host, const Survey& survey, Reply& reply);

}  // namespace squads::activity
