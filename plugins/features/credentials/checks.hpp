#pragma once

#include <squads/doctor.hpp>
#include <squads/host.hpp>

namespace squads::credentials {

// The secrets' files, and the auth mode. It asks no server.
Reply check_credentials(const Host& host, const doctor::Request& request);

}  // namespace squads::credentials
