// The commands that take an existing run.
#pragma once

#include <squads/host.hpp>
#include <squads/report.hpp>

namespace squads::runs {

struct ListRequest {
    size_t limit = 10;
    SQUADS_FIELDS(limit)
};

struct RunReference {
    std::string run;  // An id, the beginning of one, or "last", which is also what empty means.
    std::string task;
    std::string message;
    bool follow = false;
    bool events = false;
    SQUADS_FIELDS(run, task, message, follow, events)
};

// The whole id. Refuses a run that is only a folder.
std::string find_journalled_run(const Host& host, const std::string& reference);

Reply list_runs(const Host& host, const ListRequest& request);
Reply run_ids(const Host& host, const Nothing&);
Reply find_report(const Host& host, const RunReference& request);
Reply show_run(const Host& host, const RunReference& request);
Reply logs(const Host& host, const RunReference& request);
Reply attach(const Host& host, const RunReference& request);
Reply cancel(const Host& host, const RunReference& request);
Reply steer(const Host& host, const RunReference& request);
Reply explain_demo(const Host& host, const RunReference& request);

}  // namespace squads::runs
