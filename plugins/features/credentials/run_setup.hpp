#pragma once

#include <squads/host.hpp>
#include <squads/setup.hpp>

namespace squads::credentials {

// Which secrets a run's agents are kept from, and which its backends are given.
Reply setup_for_run(const Host& host, const SetupRequest& request);

}  // namespace squads::credentials
