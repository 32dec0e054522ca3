// The table behind `top`: how much of the machine each worker takes, with all that it has started.
#pragma once

#include <squads/host.hpp>

namespace squads::sessions {

Reply measure_load(const Host& host, const Nothing&);

}  // namespace squads::sessions
