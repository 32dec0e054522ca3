// Stands in for a launch on the runner's machine, while a station runs it on another.
#pragma once

#include "target.hpp"

namespace squads::remote {

// `orders` is a file in the launch's scratch folder that holds its Dispatch. Returns the exit
// status.
int act_as_courier(const Host& host, const fs::path& orders);

}  // namespace squads::remote
