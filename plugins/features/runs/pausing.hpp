// Holding a run's tasks, and letting them go on.
#pragma once

#include "history.hpp"

namespace squads::runs {

// Without a task, these act on all that they can.
Reply pause(const Host& host, const RunReference& request);
Reply unpause(const Host& host, const RunReference& request);

}  // namespace squads::runs
