// The host's side of the workspace table, and of tasks' judges.
#pragma once

#include <squads/workspace.h>

#include <squads/turn.hpp>

#include "runner/claimed_run.hpp"
#include "runner/job.hpp"

namespace squads::runner {

// Has a workspace plugin place the plan's tasks, and writes its answer into the plan.
void arrange(const loader::Session& session, Plan& plan, const Assignments& assignments);

// For tasks that have been added to a team.
void arrange_more(const loader::Session& session, Plan& plan, const Assignments& assignments,
                  const std::vector<size_t>& tasks);

// Whether a task can change files at all.
bool can_edit(const PlanTask& task, const Assignment& assignment);

// Every callback comes from the loop. A task has one call under way at a time.
class Workspaces {
public:
    using OnNotice = std::function<void(engine::TaskId, const Notice&, bool warning)>;

    Workspaces(Loop& loop, const loader::Session& session, const ClaimedRun& run,
               OnNotice on_notice);
    Workspaces(const Workspaces&) = delete;
    Workspaces& operator=(const Workspaces&) = delete;
    ~Workspaces();

    // Whether it has to be entered and judged.
    bool oversees(engine::TaskId task) const;

    void enter(const engine::effect::Start& start, bool answered,
               std::function<void(const Entered&)> done);

    // If the judging itself went wrong, `settled` is false, and the same work can be judged again.
    void finish(engine::TaskId task, bool failed,
                std::function<void(Judgement, bool settled)> done);

    void call_hook(const engine::effect::Hook& hook, const fs::path& directory,
                   std::function<void(Judgement, bool settled)> done);

    void stop(engine::TaskId task) const;

private:
    struct Stay {
        Turn turn;
        fs::path directory;
        std::unique_ptr<Job> job;
        Loop::Watch next_snapshot;
    };

    using Work = std::function<Loop::Callback(const loader::Session&, const Turn&)>;

    Call hook_call(const char* event, const std::string& teammate,
                   std::optional<engine::TaskId> task, const fs::path& directory) const;
    void consult(engine::TaskId task, const std::vector<Call>& judges,
                 std::function<void(Judgement, bool settled)> done);
    void begin(engine::TaskId task, Work work);
    void snapshot_after(engine::TaskId task, std::int64_t milliseconds);
    std::string call(squads_workspace_call function, const loader::Session& session,
                     const Turn& turn) const;

    Loop& loop_;
    const loader::Session& session_;
    const ClaimedRun& run_;
    OnNotice on_notice_;
    const squads_workspace_v1* table_ = nullptr;
    squads_workspace* workspace_ = nullptr;
    std::map<engine::TaskId, Stay> stays_;
};

}  // namespace squads::runner
