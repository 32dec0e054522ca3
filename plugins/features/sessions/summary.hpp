// `sessions summary`: lays out an account of a session, given as JSON or drawn from fresh memory.
#pragma once

#include <squads/host.hpp>

namespace squads::sessions {

struct SummaryRequest {
    std::optional<std::string> data;
    std::optional<std::string> file;
    SQUADS_FIELDS(data, file)
};

Reply summarise(const Host& host, const SummaryRequest& request);

}  // namespace squads::sessions
