// `squads team import`: a new team from another tool's stored one.
#pragma once

#include <squads/host.hpp>

namespace squads::teams {

struct ImportRequest {
    std::string source;  // Without one, it lists what there is.
    std::optional<std::string> backend;
    std::string model;
    std::optional<double> budget;
    SQUADS_FIELDS(source, backend, model, budget)
};

Reply import_team(const Host& host, const ImportRequest& request);

}  // namespace squads::teams
