// What the user does to triggers.
#pragma once

#include <squads/host.hpp>

namespace squads::triggers {

struct TriggerRequest {
    std::string name;
    std::string detail;
    bool dry_run = false;
    SQUADS_FIELDS(name, detail, dry_run)
};

Reply sync_triggers(const Host& host, const TriggerRequest& request);
Reply fire_trigger(const Host& host, const TriggerRequest& request);
Reply enable_trigger(const Host& host, const TriggerRequest& request);
Reply disable_trigger(const Host& host, const TriggerRequest& request);
Reply emit_event(const Host& host, const TriggerRequest& request);

}  // namespace squads::triggers
