// `sessions history`: the project's registered sessions, past and present.
#pragma once

#include <squads/host.hpp>

namespace squads::sessions {

struct HistoryRequest {
    int days = 7;
    std::string squad;
    SQUADS_FIELDS(days, squad)
};

Reply history(const Host& host, const HistoryRequest& request);

}  // namespace squads::sessions
