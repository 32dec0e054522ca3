// `solve-issues`: one run for each ticket, which ends in a pull request.
//
// Nothing of its own records what has been solved. The journal knows a ticket's run by its target,
// and the server its pull request by its branch or by our comment on the ticket, so there is no
// third record to fall behind.
#pragma once

#include "connection.hpp"

namespace squads::trackers {

enum class Step {
    Solve,
    Resume,
    Publish,  // Its work is accepted, and its pull request or comment is still to be made.
    Skip,
    Solved,
    Failed
};
SQUADS_ENUM(Step, "solve", "resume", "publish", "skipped", "solved", "failed")

struct Job {
    std::string id;
    std::string title;
    std::string url;
    Step status = Step::Solve;
    std::string reason;
    std::optional<std::string> run;
    std::optional<std::string> pull_request;
    double cost_usd = 0;
    SQUADS_FIELDS(id, title, url, status, reason, run, pull_request, cost_usd)
};

// What passes from each run to the next.
struct Batch {
    Json request;
    std::vector<Job> jobs;
    size_t next = 0;
    SQUADS_FIELDS(request, jobs, next)
};

Reply solve_issues(const Host& host, const Json& request);

// Called once the run of the batch's next job has ended.
Reply solve_more(const Host& host, const Batch& batch);

}  // namespace squads::trackers
