// What the user does with a run's edits.
#pragma once

#include <squads/host.hpp>
#include <squads/report.hpp>

namespace squads::git {

struct EditsRequest {
    std::string run = "last";
    std::string task;
    bool stat = false;
    bool squash = false;
    bool automatic = false;  // The run lands itself.
    SQUADS_FIELDS(run, task, stat, squash, automatic)
};

// Refuses empty text, which is an unset variable and not a wish for the last run.
RunReport find_run(const Host& host, const std::string& reference);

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
