// Reads what a tab shows beyond the report and the events.
#pragma once

#include <squads/host.hpp>

#include "view/exchange.hpp"

namespace squads::panel {

// A failure becomes its remark.
Content read_content(const Host& host, const RunReport& run, const Subject& subject);

// Inside a catch block: the cause and the next step.
std::string describe_failure();

}  // namespace squads::panel
