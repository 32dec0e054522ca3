// The commands that set a run going: run, resume and demo.
#pragma once

#include <squads/budget.hpp>
#include <squads/host.hpp>
#include <squads/support/sandbox_flags.hpp>

namespace squads::runs {

struct RunRequest {
    std::string target;
    std::string task;
    std::string task_file;
    std::string run;  // To resume.
    std::optional<std::string> backend;
    std::optional<std::string> model;
    std::optional<double> budget;
    std::optional<double> timeout;
    std::optional<double> deadline;
    std::optional<int> retry;
    std::optional<int> parallel;
    std::string agent;
    bool lead = false;
    bool verbose = false;
    bool echo = false;
    bool dry_run = false;
    bool detach = false;
    bool watch = false;
    bool worktree = false;
    bool no_worktree = false;
    bool land = false;
    bool squash = false;
    bool no_check = false;
    bool fix_check = false;
    std::optional<std::string> check;
    std::optional<std::string> race;
    SandboxFlags place;
    SQUADS_FIELDS(target, task, task_file, run, backend, model, budget, timeout, deadline, retry,
                  parallel, agent, lead, verbose, echo, dry_run, detach, watch, worktree,
                  no_worktree, land, squash, no_check, fix_check, check, race, place)
};

Reply start_run(const Host& host, const RunRequest& request);
Reply resume_run(const Host& host, const RunRequest& request);
Reply demo(const Host& host, const Nothing&);

Reply configured_setup(const Host& host, const SetupRequest& request);
Reply overall_cap(const Host& host, const CapsRequest& request);

// The steps of --watch after a run has ended: saying so, then waiting and running again.
Reply announce_watch(const Host& host, const RunRequest& request);
Reply run_on_change(const Host& host, const RunRequest& request);

}  // namespace squads::runs
