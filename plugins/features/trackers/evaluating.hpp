// `open-issues`: one run of the squads' evaluators, whose findings become tickets.
#pragma once

#include <squads/host.hpp>

namespace squads::trackers {

Reply open_issues(const Host& host, const Json& request);

}  // namespace squads::trackers
