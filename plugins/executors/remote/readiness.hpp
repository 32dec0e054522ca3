// Whether this machine can run what another would send it.
#pragma once

#include <squads/host.hpp>

#include "messages.hpp"

namespace squads::remote {

// The answer to a trial.
Ending examine_machine(const Host& host, const Job& job);

// Says that none of these programs is installed here.
Ending missing(const Row& programs);

bool is_installed(const std::string& program);

}  // namespace squads::remote
