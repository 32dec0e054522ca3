// The commands that send a team messages, and show them.
#pragma once

#include "crew.hpp"

namespace squads::teams {

Reply send_direct(const Host& host, const TeamRequest& request);
Reply broadcast(const Host& host, const TeamRequest& request);

// To the teammate that the first word names, else to those who are at work.
Reply send_loosely(const Host& host, const TeamRequest& request);

Reply show_inbox(const Host& host, const TeamRequest& request);

}  // namespace squads::teams
