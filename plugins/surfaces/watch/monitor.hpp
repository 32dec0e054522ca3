// Shows a command's output on a full screen, and runs it again and again.
#pragma once

#include "command.hpp"

namespace squads::watch {

struct Subject {
    std::string title;
    Row words;
    std::chrono::milliseconds pause;  // From the end of one go to the start of the next.
};

// A person is there, at a terminal that can be drawn on.
bool can_monitor();

// Returns false if a signal or a lost terminal ended it, and not the user.
bool monitor(const Subject& subject);

}  // namespace squads::watch
