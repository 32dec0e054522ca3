// `squads tonight TARGETS`
#pragma once

#include <squads/host.hpp>
#include <squads/support/sandbox_flags.hpp>

namespace squads::tonight {

struct NightRequest {
    Row targets;
    double cost_cap = 50;
    std::string stop_at = "07:00";
    int max_retries = 3;
    std::optional<int> parallel;
    std::optional<std::string> backend;
    std::optional<std::string> model;
    std::optional<std::string> check;
    bool no_check = false;
    bool fix_check = false;
    bool dry_run = false;
    bool verbose = false;
    SandboxFlags place;
    SQUADS_FIELDS(targets, cost_cap, stop_at, max_retries, parallel, backend, model, check,
                  no_check, fix_check, dry_run, verbose)
};

Reply start_night(const Host& host, const NightRequest& request);

}  // namespace squads::tonight
