// Failures that time mends: a period's cap, a used-up quota, a service that is down.
#pragma once

#include "night.hpp"

namespace squads::tonight {

// Sets `retry_at` in each goal that can be taken up again before the night wraps up.
void schedule_retries(const Host& host, Night& night);

}  // namespace squads::tonight
