// The learning loop: what an agent is reminded of before a run, and what is kept after it.
#pragma once

#include <squads/host.hpp>
#include <squads/memory.hpp>

namespace squads::memory {

Reply recall(const Host& host, const RecallRequest& request);
Reply distil(const Host& host, const DistilRequest& request);
Reply absorb(const Host& host, const AbsorbRequest& request);

}  // namespace squads::memory
