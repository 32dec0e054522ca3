// The values in force, and where each comes from.
#pragma once

#include <squads/host.hpp>

namespace squads::config {

struct ShowRequest {
    std::string key;
    std::string squad;
    bool user = false;  // Only what the user's file says.
    bool all = false;
    SQUADS_FIELDS(key, squad, user, all)
};

Reply show_values(const Host& host, const ShowRequest& request);
Reply get_value(const Host& host, const ShowRequest& request);

// Every setting with its value, for a form.
Reply describe_schema(const Host& host, const ShowRequest& request);

Reply key_names(const Host& host, const Nothing&);

}  // namespace squads::config
