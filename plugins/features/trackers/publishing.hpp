// From a commit to a pull request with the run's receipts, and a comment on its ticket.
#pragma once

#include "connection.hpp"

namespace squads::trackers {

Reply publish(const Host& host, const Publication& request);

// The link in the latest comment that publish() has left on it, whatever the run and the branch.
std::optional<std::string> announced_pull(const Ticket& ticket);

// Whether one of its comments has that link.
bool links_to(const Ticket& ticket, const std::string& url);

}  // namespace squads::trackers
