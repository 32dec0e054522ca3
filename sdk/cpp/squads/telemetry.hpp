// The request of "cost.record": model calls that an assistant has reported as it made them.
#pragma once

#include <squads/money.hpp>

namespace squads {

struct ReportedCall {
    std::string id;  // The same whenever it is sent again.
    std::string session;
    std::string folder;
    std::string squad;
    std::string agent;
    std::string backend;
    std::string model;
    std::int64_t at = 0;  // Milliseconds since 1970.
    Tokens tokens;
    SQUADS_FIELDS(id, session, folder, squad, agent, backend, model, at, tokens)
};

struct ReportedCalls {
    std::vector<ReportedCall> calls;
    SQUADS_FIELDS(calls)
};

}  // namespace squads
