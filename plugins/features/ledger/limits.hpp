// What is known of the user's plan and of its rate limits. None of it is asked of a provider.
#pragma once

#include <squads/host.hpp>

#include "store.hpp"

namespace squads::ledger {

enum class LimitStatus {
    Ok,
    Limited,
    Reset,   // Its time has passed since it was seen.
    Unknown  // It was met, and no time was given.
};
SQUADS_ENUM(LimitStatus, "ok", "limited", "reset", "unknown")

struct RateLimit {
    std::string backend;
    std::string window;
    LimitStatus status = LimitStatus::Ok;
    std::int64_t used_percent = 0;
    std::optional<std::string> resets_at;
    std::string seen_at;
    SQUADS_FIELDS(backend, window, status, used_percent, resets_at, seen_at)

    std::string line;
};

// Those that were seen in the last day, or are yet to reset.
std::vector<RateLimit> rate_limits(const Host& host, Store& store, std::int64_t now);

struct PlanType {
    std::string plan = "unknown";
    bool flat = false;
    std::string confidence = "none";
    std::string reason = "SQUADS_PLAN_TYPE is not set";
    SQUADS_FIELDS(plan, flat, confidence, reason)

    // To follow an amount.
    std::string_view label() const { return flat ? " (API-equivalent)" : ""; }
};

PlanType plan_type(const Host& host);

}  // namespace squads::ledger
