// What the runner calls as a planning run goes on and ends. Nothing here goes by the places of the
// process, which for a detached or resumed run may be another project's.
#pragma once

#include <squads/stories.hpp>

#include "job.hpp"

namespace squads::planner {

struct JudgeRequest {
    Job job;
    fs::path artifact;
    fs::path directory;
    SQUADS_FIELDS(job, artifact, directory)
};

// Sends back a draft without tasks, and in strict mode one with any finding.
Reply judge_draft(const Host& host, const JudgeRequest& request);

// The first is called before the run's end is recorded, so a resume files a plan that a crash has
// kept from being filed. The second leaves the partial plan, and the record.
Reply save_draft(const Host& host, const EndedRun& ended);
Reply close_planning(const Host& host, const EndedRun& ended);

Reply tell_identity(const Host& host, const EndedRun& named);
Reply tell_outcome(const Host& host, const EndedRun& ended);

}  // namespace squads::planner
