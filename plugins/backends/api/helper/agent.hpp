#pragma once

#include "channel.hpp"

namespace squads::api {

// Asks the model and runs its tools, in turn, until there is an answer. Else it throws a Halt.
void run_agent(const Job& job, Orders& orders);

}  // namespace squads::api
