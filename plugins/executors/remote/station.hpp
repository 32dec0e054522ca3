// Runs one launch for a courier that is on stdin and stdout. When that is lost, all of it ends.
#pragma once

#include <squads/host.hpp>

namespace squads::remote {

void act_as_station(const Host& host);

}  // namespace squads::remote
