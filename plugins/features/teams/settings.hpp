// The keys under `team:` in config.yaml, and the variables that override them.
#pragma once

#include <squads/host.hpp>
#include <squads/plan.hpp>
#include <squads/support/files.hpp>

namespace squads::teams {

struct Settings {
    bool auto_claim = true;
    std::string style = "normal";
    std::vector<fs::path> roots;  // Of stored teams and of `_styles`.
    std::optional<Micros> budget;
    std::optional<int> max_concurrency;  // 0 is no limit.
    int max_retries = 2;
    std::int64_t timeout_ms = 30 * 60'000;
    Health health;
};

Settings load_settings(const Places& places);

// INDUS_TEAMS_ with this ending if that is set, else PI_TEAMS_ with it if that is, else empty.
std::string team_variable(std::string_view ending);

}  // namespace squads::teams
