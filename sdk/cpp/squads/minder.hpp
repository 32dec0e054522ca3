// How a plugin steers one of its runs from inside the runner, across any number of resumes.
#pragma once

#include <squads/orders.hpp>

namespace squads {

// Takes a MindRequest. Its data is a Guidance, or null for a run that is not the provider's.
//
// It is asked before a resume and as the run begins. If it has answered, it is asked again when a
// task ends or has a question, and after `again_in_ms`. It is called on the runner's thread, with
// the journal up to date, and must go by that alone: the answer before a resume is not carried out.
inline constexpr const char* minder_topic = "run.minder";

struct MindRequest {
    std::string run;
    std::string target;
    size_t parallel = 0;    // The run's limit; 0 is none.
    bool resuming = false;  // Only `deadline` counts, and an error refuses the resume.
    SQUADS_FIELDS(run, target, parallel, resuming)
};

struct Guidance {
    std::vector<Order> orders;
    std::vector<Message> mail;             // Only `to` and `text` count.
    bool holds = false;                    // The run is not to end for want of tasks.
    std::optional<std::int64_t> deadline;  // That no resume may go past.
    std::int64_t again_in_ms = 60'000;
    SQUADS_FIELDS(orders, mail, holds, deadline, again_in_ms)
};

}  // namespace squads
