// `workers`: what is at work now, and a way to end any one of it.
#pragma once

#include "servers.hpp"

namespace squads::sessions {

struct Workers {
    explicit Workers(const Host& host);

    Census census;  // Only the sessions whose processes can be seen.
    std::vector<Server> servers;
};

struct WorkersRequest {
    bool verbose = false;
    std::optional<std::string> kill;
    SQUADS_FIELDS(verbose, kill)
};

Reply list_workers(const Host& host, const WorkersRequest& request);

Block run_table(const Host& host, const std::vector<RunReport>& runs);

}  // namespace squads::sessions
