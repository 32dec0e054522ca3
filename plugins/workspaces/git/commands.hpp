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
    bool pr = false;         // The rest are for a pull request.
    bool draft = false;
    std::string branch;
    std::string base;
    std::string title;
    std::string ticket;
    SQUADS_FIELDS(run, task, stat, squash, automatic, pr, draft, branch, base, title, ticket)
};

// Refuses empty text, which is an unset variable and not a wish for the last run.
RunReport find_run(const Host& host, const std::string& reference);

Reply diff(const Host& host, const EditsRequest& request);
Reply land(const Host& host, const EditsRequest& request);
Reply propose(const Host& host, const EditsRequest& request);  // `land --pr`
Reply undo(const Host& host, const EditsRequest& request);

struct GcRequest {
    bool dry_run = false;
    Row discard;
    SQUADS_FIELDS(dry_run, discard)
};

Reply gc(const Host& host, const GcRequest& request);

}  // namespace squads::git
