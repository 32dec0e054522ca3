// `cost`, and the parts of it that other views show.
#pragma once

#include <squads/host.hpp>

namespace squads::ledger {

struct CostRequest {
    std::string squad;
    std::string by;
    std::string then_by;
    std::string since;
    std::string until;
    bool all = false;
    bool csv = false;
    SQUADS_FIELDS(squad, by, then_by, since, until, all, csv)
};

struct BriefRequest {
    bool all = false;   // In every project.
    bool wait = false;  // Until all has been read, however long that takes.
    SQUADS_FIELDS(all, wait)
};

struct SessionsRequest {
    Row ids;
    SQUADS_FIELDS(ids)
};

Reply report_cost(const Host& host, const CostRequest& request);
Reply brief_cost(const Host& host, const BriefRequest& request);
Reply cost_of_sessions(const Host& host, const SessionsRequest& request);

}  // namespace squads::ledger
