// What happens next in a night, and what is done when it has ended.
#pragma once

#include <squads/minder.hpp>
#include <squads/stories.hpp>

#include "night.hpp"

namespace squads::tonight {

Reply mind_night(const Host& host, const MindRequest& request);
Reply close_night(const Host& host, const EndedRun& ended);

}  // namespace squads::tonight
