// From a commit to a pull request with the run's receipts, and a comment on its ticket.
#pragma once

#include "connection.hpp"

namespace squads::trackers {

Reply publish(const Host& host, const Publication& request);

// Whether one of its comments has that link.
bool links_to(const Ticket& ticket, const std::string& url);

}  // namespace squads::trackers
