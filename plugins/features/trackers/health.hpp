// Whether the tracker can be reached, for `doctor` and `secrets test`.
#pragma once

#include <squads/doctor.hpp>

#include "connection.hpp"

namespace squads::trackers {

Reply probe(const Host& host, const Choice& request);
Reply check_health(const Host& host, const doctor::Request& request);

}  // namespace squads::trackers
