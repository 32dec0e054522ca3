#include "limits.hpp"

#include <fmt/format.h>

#include <squads/spending.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::ledger {
namespace {

struct Sighting {
    std::string backend;
    std::string window;
    std::int64_t at = 0;
    std::int64_t resets_at = 0;
    std::int64_t used_percent = 0;
};

std::string clock_time(std::int64_t time, std::int64_t now) {
    return format_local_time(time, days_between(time, now) == 0 ? "%H:%M" : "%a %F %H:%M");
}

RateLimit judge(const Sighting& seen, std::int64_t now) {
    RateLimit limit{seen.backend,      seen.window, LimitStatus::Ok,
                    seen.used_percent, {},          format_iso_time(seen.at)};
    std::string state = fmt::format("{}% used at {}", seen.used_percent, clock_time(seen.at, now));
    if (seen.used_percent >= 100) {
        limit.status = seen.resets_at == 0 ? LimitStatus::Unknown : LimitStatus::Limited;
        state = "limit met at " + clock_time(seen.at, now);
    }
    if (seen.resets_at == 0) {
        state += ", with no reset time given";
    } else if (seen.resets_at <= now) {
        limit.status = LimitStatus::Reset;
        state = "reset at " + clock_time(seen.resets_at, now);
    } else {
        state += ", resets " + clock_time(seen.resets_at, now);
    }
    if (seen.resets_at != 0) {
        limit.resets_at = format_iso_time(seen.resets_at);
    }
    limit.line = fmt::format("{}: {}", trim(seen.backend + " " + seen.window), state);
    return limit;
}

}  // namespace

std::vector<RateLimit> rate_limits(const Host& host, Store& store, std::int64_t now) {
    std::vector<Sighting> sightings;
    for (Query row = store.database.query("SELECT * FROM limits"); row.next();) {
        sightings.push_back(
            {row.text(0), row.text(1), row.integer(2), row.integer(3), row.integer(4)});
    }
    for (const LimitMet& met : host.get<std::vector<LimitMet>>("journal.limits")) {
        // A run's transcript tells of the same refusal, and names the window.
        if (std::ranges::none_of(sightings, [&](const Sighting& seen) {
                return seen.backend == met.backend && seen.used_percent >= 100 &&
                       std::abs(seen.resets_at - met.resets_at.value_or(0)) <= 60'000 &&
                       seen.at >= met.at - 60'000;
            })) {
            sightings.push_back({met.backend, "", met.at, met.resets_at.value_or(0), 100});
        }
    }
    std::vector<RateLimit> limits;
    for (const Sighting& seen : sightings) {
        if (seen.resets_at > now || seen.at > now - day_ms) {
            limits.push_back(judge(seen, now));
        }
    }
    return limits;
}

PlanType plan_type(const Host& host) {
    const std::string given = fold_case(trim(environment("SQUADS_PLAN_TYPE")));
    const Row plans{"usage", "max", "pro", "plus", "team", "flat"};
    if (std::ranges::find(plans, given) != plans.end()) {
        return {given, given != "usage", "explicit", "SQUADS_PLAN_TYPE=" + given};
    }
    if (given.empty()) {
        return {};
    }
    const std::string reason = fmt::format("SQUADS_PLAN_TYPE is '{}', which is no plan", given);
    host.warn(fmt::format("{}. {}", reason, suggest(given, plans)));
    return {.reason = reason};
}

}  // namespace squads::ledger
