// State gives the lines of the screen.
#pragma once

#include "state.hpp"

namespace squads::panel {

// Exactly as many lines as the state's size has, each exactly as wide.
Lines render(const State& state);

// The room of whatever the arrow keys move through.
Size area_in_focus(const State& state);

inline bool is_too_small(Size size) {
    return size.width < 24 || size.height < 8;
}

}  // namespace squads::panel
