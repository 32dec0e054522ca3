// The bottom of the screen: waiting questions, the status or a dialog, and the keys.
#pragma once

#include "state.hpp"

namespace squads::panel {

Lines footer(const State& state);

}  // namespace squads::panel
