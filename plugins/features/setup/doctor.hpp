#pragma once

#include <squads/doctor.hpp>
#include <squads/host.hpp>

namespace squads::setup {

// Checks what a run needs, without a model call. It fails if a real run could not start.
Reply run_doctor(const Host& host, const doctor::Request& request);

}  // namespace squads::setup
