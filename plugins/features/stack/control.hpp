// Choosing, starting and stopping services. Each of these holds the stack's lock.
#pragma once

#include "stack.hpp"

namespace squads::stack {

struct Selection {
    Row services;
    std::optional<Engine> engine;
    double wait = 120;  // Seconds, for `up`.
    SQUADS_FIELDS(services, engine, wait)
};

Reply init(const Host& host, const Selection& request);
Reply up(const Host& host, const Selection& request);
Reply down(const Host& host, const Selection& request);

}  // namespace squads::stack
