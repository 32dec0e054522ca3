// Which release feed the user has, and what it said last. Nothing here uses the network.
#pragma once

#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::update {

inline constexpr const char* feed_variable = "SQUADS_UPDATE_FEED";

// Empty if there is none. A project's config has no say.
std::string feed_address(const Places& places);

// Three numbers, and perhaps a pre-release's label: "1.2.0", "v1.2.0-rc.1".
bool is_version(std::string_view text);
bool is_newer(std::string_view version, std::string_view than);

struct LastCheck {
    std::string latest_version;
    std::int64_t checked_at = 0;
    SQUADS_FIELDS(latest_version, checked_at)
};

// One that is missing or damaged is as if there had been none.
LastCheck last_check(const Places& places, const std::string& feed);
void remember(const Places& places, const std::string& feed, const std::string& latest_version);

}  // namespace squads::update
