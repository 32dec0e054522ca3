// What the user does with a run's edits.
#pragma once

#include <squads/host.hpp>

namespace squads::git {

struct EditsRequest {
    std::string run;
    std::string task;
    bool stat = false;
    bool squash = false;
    SQUADS_FIELDS(run, task, stat, squash)
};

Reply diff(const Host& host, const EditsRequest& request);
Reply land(const Host& host, const EditsRequest& request);
Reply undo(const Host& host, const EditsRequest& request);

struct GcRequest {
    bool dry_run = false;
    Row discard;
    SQUADS_FIELDS(dry_run, discard)
};

Reply gc(const Host& host, const GcRequest& request);

}  // namespace squads::git
