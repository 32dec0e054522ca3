// `sessions`, and the line that other views begin with.
#pragma once

#include "census.hpp"

namespace squads::sessions {

struct ListRequest {
    bool verbose = false;
    SQUADS_FIELDS(verbose)
};

Reply list_sessions(const Host& host, const ListRequest& request);

// Of this project alone.
Reply brief(const Host& host, const Nothing&);

Block session_table(const Host& host, const std::vector<Session>& sessions, bool verbose);

// Cells of a table.
std::string time_since(const std::string& iso_time);
std::string cost_cell(std::optional<double> usd, bool estimated);
std::string folder_cell(const Host& host, const std::optional<std::string>& folder);

}  // namespace squads::sessions
