// Decides which triggers are due: once, or again and again.
#pragma once

#include "store.hpp"

namespace squads::triggers {

struct TickRequest {
    size_t parallel = 4;  // How many triggered runs may be going at once. 0 is no limit.
    double every = 30;    // Seconds.
    SQUADS_FIELDS(parallel, every)
};

struct Tick {
    std::int64_t at = 0;  // 0 if there has been none.
    size_t triggers = 0;
    std::vector<Firing> fired;
    Row waiting;  // Due, with no room to run.
    Row errors;
    SQUADS_FIELDS(at, triggers, fired, waiting, errors)

    static Tick latest(const Host& host);
};

// When a schedule is next due. It is in the past if a time was missed, and is exact only
// up to `horizon`.
std::int64_t next_due(const Trigger& trigger, const State& state, const Firing& last,
                      std::int64_t horizon = INT64_MAX);

std::string describe_launch(const Firing& firing);

Reply tick_once(const Host& host, const TickRequest& request);
Reply tick_forever(const Host& host, const TickRequest& request);
Reply print_unit(const Host& host, const Nothing&);

}  // namespace squads::triggers
