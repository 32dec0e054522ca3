// `session start`, `stop` and `heartbeat`. Each call is a short process of its own, so a session is
// that of the nearest assistant above it, or else of its parent.
#pragma once

#include <squads/host.hpp>

namespace squads::sessions {

struct LifecycleRequest {
    std::string squad;
    bool quiet = false;
    SQUADS_FIELDS(squad, quiet)
};

Reply start_session(const Host& host, const LifecycleRequest& request);
Reply stop_session(const Host& host, const LifecycleRequest& request);
Reply heartbeat(const Host& host, const LifecycleRequest& request);

// For hooks that run in every folder: a start or a heartbeat, but only of an assistant that works
// in a project with squads.
Reply attend(const Host& host, const Nothing&);

}  // namespace squads::sessions
