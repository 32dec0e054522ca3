// What only reads a tracker: `tracker search`, `tracker show`, `issues`, and counts for other
// views.
#pragma once

#include "connection.hpp"

namespace squads::trackers {

struct IssuesRequest {
    std::string org;
    std::optional<std::string> repos;  // With commas between them.
    Row labels;
    size_t limit = 50;  // For each.
    SQUADS_FIELDS(org, repos, labels, limit)
};

struct ActivityRequest {
    std::string since;
    SQUADS_FIELDS(since)
};

Reply search(const Host& host, const TicketQuery& request);
Reply show(const Host& host, const TicketId& request);
Reply issues(const Host& host, const IssuesRequest& request);
Reply activity(const Host& host, const ActivityRequest& request);

// All of a ticket, as markdown.
std::string describe_ticket(const Ticket& ticket);

}  // namespace squads::trackers
