// State and a key give the next state, and perhaps an action.
#pragma once

#include <squads/support/tui/key.hpp>

#include "state.hpp"

namespace squads::panel {

std::optional<Action> press(State& state, const Key& key);

}  // namespace squads::panel
