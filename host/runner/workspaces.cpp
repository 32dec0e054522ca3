#include "runner/workspaces.hpp"

#include <fmt/format.h>

#include <squads/support/graph.hpp>

#include "runner/commands.hpp"
#include "runner/launching.hpp"
#include "runner/run_folder.hpp"

namespace squads::runner {
namespace {

constexpr std::int64_t least_snapshot_gap_ms = 3000;

const loader::InstalledPlugin* plugin_offering(const loader::Session& session,
                                               const std::string& kind) {
    Row known;
    for (const loader::InstalledPlugin& plugin : session.registry().plugins()) {
        const Row kinds = plugin.manifest.workspace.value_or(WorkspaceInfo{}).kinds;
        if (std::ranges::count(kinds, kind) > 0) {
            return &plugin;
        }
        known.insert(known.end(), kinds.begin(), kinds.end());
    }
    throw invalid("unknown_workspace", fmt::format("there is no workspace '{}'", kind),
                  suggest(kind, known));
}

const squads_workspace_v1& table_of(const loader::Session& session, const std::string& kind) {
    return plugin_offering(session, kind)->table<squads_workspace_v1>(SQUADS_WORKSPACE_V1);
}

// One that only repeats its prompt has no work to check, and no verdict to give.
bool does_work(const Assignment& assignment) {
    return std::ranges::any_of(assignment.choices, [](const Choice& choice) {
        return choice.backend->info.assistant || choice.backend->info.commands;
    });
}

WorkTask describe(const PlanTask& task, const Assignment& assignment) {
    return {.name = task.name,
            .account = task.account,
            .depends_on = task.depends_on,
            .workspace = task.workspace,
            .check = does_work(assignment) ? task.check : no_check,
            .edits = can_edit(task, assignment),
            .scripted = !task.command.empty(),
            .full = assignment.permissions == Permissions::Full,
            .allowed_tools = task.allowed_tools,
            .rivals = task.rivals,
            .teammate = task.owner,
            .title = task.title};
}

// A task on the board goes wherever its teammate is. Returns the plugin's settings.
Json place(const loader::Session& session, Plan& plan, const Assignments& assignments,
           const std::vector<size_t>& tasks) {
    const std::string& kind = plan.arranged_by;
    ArrangeRequest request{plan.project,
                           plan.workspace,
                           plan.defaults.workspace,
                           plan.check_command,
                           plan.fix_check,
                           assignments.rules.parallel,
                           {},
                           plan.team.has_value()};
    for (const size_t task : tasks) {
        const std::string& other = plan.tasks[task].workspace;
        if (!other.empty() && other != shared_workspace &&
            plugin_offering(session, other) != plugin_offering(session, kind)) {
            throw invalid("unknown_workspace",
                          fmt::format("one run cannot use both '{}' and '{}'", kind, other));
        }
        if (plan.tasks[task].part != Part::Board) {
            request.tasks.push_back(describe(plan.tasks[task], assignments.tasks[task]));
        }
    }
    const std::string text = to_text(request);
    auto arranged = from_text<Arrangement>(abi::receive([&](const squads_sink* out) {
        return table_of(session, kind).arrange(&session, abi::bytes(text), out);
    }));
    for (const size_t task : tasks) {
        if (auto entry = arranged.placements.extract(plan.tasks[task].name);
            entry && !plan.tasks[task].race) {
            plan.tasks[task].placement = std::move(entry.mapped());
        }
    }
    return std::move(arranged.settings);
}

Failure failure_now() {
    const Problem problem = current_error().problem();
    return {FailureKind::Workspace, problem.message, problem.hint};
}

}  // namespace

bool can_edit(const PlanTask& task, const Assignment& assignment) {
    return !task.race && assignment.permissions != Permissions::Read && does_work(assignment);
}

void arrange(const loader::Session& session, Plan& plan, const Assignments& assignments) {
    std::set<std::string> kinds{plan.defaults.workspace};
    bool matters = plan.team.has_value();
    for (size_t task = 0; task < plan.tasks.size(); ++task) {
        kinds.insert(plan.tasks[task].workspace);
        matters |=
            !plan.tasks[task].check.empty() || can_edit(plan.tasks[task], assignments.tasks[task]);
    }
    kinds.erase("");
    kinds.erase(shared_workspace);
    if (kinds.empty() && !matters) {
        return;
    }
    plan.arranged_by = kinds.empty() ? shared_workspace : *kinds.begin();
    plan.arrangement = place(session, plan, assignments, TaskGraph(plan.tasks).order());
    if (!plan.team && std::ranges::none_of(plan.tasks, [](const PlanTask& task) {
            return task.placement.has_value();
        })) {
        plan.arranged_by.clear();
    }
}

void arrange_more(const loader::Session& session, Plan& plan, const Assignments& assignments,
                  const std::vector<size_t>& tasks) {
    if (std::ranges::any_of(tasks,
                            [&](size_t task) { return plan.tasks[task].part != Part::Board; })) {
        place(session, plan, assignments, tasks);
    }
}

Workspaces::Workspaces(Loop& loop, const loader::Session& session, const ClaimedRun& run,
                       OnNotice on_notice)
    : loop_(loop), session_(session), run_(run), on_notice_(std::move(on_notice)) {
    if (run.plan.arranged_by.empty()) {
        return;
    }
    const journal::RunRecord& record = run.snapshot.run;
    table_ = &table_of(session, run.plan.arranged_by);
    const std::string text = to_text(
        OpenedRun{record.id, trim(record.headline).empty() ? record.target : record.headline,
                  run.plan.workspace, record.artifact_folder(),
                  spare_folder(session.places(), record) / "workspace", run.plan.arrangement});
    abi::receive(
        [&](const squads_sink* out) { return table_->open(abi::bytes(text), out, &workspace_); });
}

Workspaces::~Workspaces() {
    for (const auto& [task, stay] : stays_) {
        stay.job->stop();
    }
    stays_.clear();
    if (table_ != nullptr && table_->release != nullptr) {
        table_->release(workspace_);
    }
}

bool Workspaces::oversees(engine::TaskId task) const {
    const PlanTask& planned = run_.plan.tasks[task];
    return planned.placement || !planned.judges.empty() ||
           (planned.part == Part::Board && run_.assignments.rules.hooked);
}

void Workspaces::enter(const engine::effect::Start& start, bool answered,
                       std::function<void(const Entered&)> done) {
    const engine::TaskId task = start.task;
    const PlanTask& planned = run_.plan.tasks[task];
    stays_[task].turn = {describe(planned, run_.assignments.tasks[task]),
                         planned.placement.value_or(Placement{}), start.attempt, answered};
    begin(task,
          [=, this, done = std::move(done)](const loader::Session& session, const Turn& turn) {
              Entered entered{run_.plan.workspace};
              try {
                  if (!turn.placement.kind.empty()) {
                      entered = from_text<Entered>(call(table_->enter, session, turn));
                  }
              } catch (...) {
                  entered.failure = failure_now();
              }
              return [=, this] {
                  stays_[task].directory = entered.directory;
                  if (entered.failure) {
                      stays_.erase(task);
                  } else if (turn.task.edits && !turn.placement.kind.empty() &&
                             table_->snapshot != nullptr) {
                      snapshot_after(task, least_snapshot_gap_ms);
                  }
                  done(entered);
              };
          });
}

// In a large tree they come further apart, so as never to take more than a fiftieth of the time.
void Workspaces::snapshot_after(engine::TaskId task, std::int64_t milliseconds) {
    stays_[task].next_snapshot = loop_.after(milliseconds, [this, task] {
        const std::weak_ptr wanted = stays_[task].next_snapshot;
        begin(task, [=, this](const loader::Session& session, const Turn& turn) {
            const std::int64_t began = steady_ms();
            try {
                call(table_->snapshot, session, turn);
            } catch (const Error& error) {
                loader::log_debug(error.what());  // The agent may have been moving files.
            }
            return [=, this, took = steady_ms() - began] {
                if (!wanted.expired()) {
                    snapshot_after(task, std::max(least_snapshot_gap_ms, 50 * took));
                }
            };
        });
    });
}

void Workspaces::finish(engine::TaskId task, bool failed,
                        std::function<void(Judgement, bool settled)> done) {
    Stay& stay = stays_.at(task);
    stay.next_snapshot.reset();
    stay.turn.failed = failed;
    std::vector<Call> judges = failed || !does_work(run_.assignments.tasks[task])
                                   ? std::vector<Call>()
                                   : run_.plan.tasks[task].judges;
    for (Call& judge : judges) {
        judge.request.update({{"artifact", run_.snapshot.run.artifact(stay.turn.task.name)},
                              {"directory", stay.directory}});
    }
    if (!failed && run_.assignments.rules.hooked && run_.plan.tasks[task].part == Part::Board) {
        judges.push_back(
            hook_call("task_completed", stay.turn.task.teammate, task, stay.directory));
    }
    consult(task, judges, std::move(done));
}

Call Workspaces::hook_call(const char* event, const std::string& teammate,
                           std::optional<engine::TaskId> task, const fs::path& directory) const {
    const journal::RunRecord& record = run_.snapshot.run;
    Call call = run_.plan.team.value().hook.value();
    call.request = HookRequest{event,
                               record.id,
                               record.folder(),
                               teammate,
                               task ? std::optional(run_.plan.tasks[*task]) : std::nullopt,
                               directory,
                               call.request.value("settings", Json())};
    return call;
}

void Workspaces::call_hook(const engine::effect::Hook& hook, const fs::path& directory,
                           std::function<void(Judgement, bool settled)> done) {
    const PlanTask& teammate = run_.plan.tasks[hook.teammate];
    stays_[hook.teammate].turn = {describe(teammate, run_.assignments.tasks[hook.teammate]),
                                  {},
                                  static_cast<int>(run_.snapshot.last_sequence)};
    consult(
        hook.teammate,
        {hook_call(hook.failed ? "task_failed" : "idle", teammate.name, hook.failed, directory)},
        std::move(done));
}

// The judges, and last the workspace, until one of them has a failure.
void Workspaces::consult(engine::TaskId task, const std::vector<Call>& judges,
                         std::function<void(Judgement, bool settled)> done) {
    begin(task, [=, this, done = std::move(done)](const loader::Session& session, Turn turn) {
        Judgement judgement;
        bool settled = true;
        const auto hear = [&](const auto& ask) {
            try {
                Judgement next = ask();
                if (!next.failure) {
                    next.orders.insert(next.orders.begin(), judgement.orders.begin(),
                                       judgement.orders.end());
                }
                judgement = std::move(next);
            } catch (...) {
                judgement = {failure_now()};
                settled = false;
            }
        };
        for (auto judge = judges.begin(); judge != judges.end() && !judgement.failure; ++judge) {
            hear([&] {
                return session.call(judge->operation, judge->request).data.get<Judgement>();
            });
        }
        turn.failed |= judgement.failure.has_value();
        if (!turn.placement.kind.empty()) {
            hear([&] {
                const std::string answer = call(table_->finish, session, turn);
                return turn.failed ? std::exchange(judgement, {}) : from_text<Judgement>(answer);
            });
        }
        return [=, this] {
            stays_.erase(task);
            done(judgement, settled);
        };
    });
}

void Workspaces::stop(engine::TaskId task) const {
    if (const auto found = stays_.find(task); found != stays_.end()) {
        found->second.job->stop();
    }
}

// The thread gets a session of its own, whose processes belong to the run.
void Workspaces::begin(engine::TaskId task, Work work) {
    Stay& stay = stays_[task];
    stay.job = std::make_unique<Job>(
        loop_, std::move(stay.job),
        [this, task, turn = stay.turn, executor = run_.assignments.tasks[task].executor,
         work = std::move(work)](const Descriptor& stop) {
            const auto tell = [&](std::string_view text, bool warning) {
                loop_.soon([this, task, warning, notice = Notice{std::string(text)}] {
                    on_notice_(task, notice, warning);
                });
            };
            loader::Session session(session_.registry(), session_.places(),
                                    [&](std::string_view text) { tell(text, true); });
            const std::string label = fmt::format("{}.{}", turn.task.name, turn.attempt);
            session.offer<ProcessRequest>("process.run", [&](ProcessRequest request) {
                request.directory = run_.plan.workspace / request.directory;
                return run_process(request, run_.snapshot.run.mark() + label + ".own/");
            });
            session.offer<CommandRequest>("attempt.run", [&](const CommandRequest& request) {
                const std::string name = label + "." + request.label;
                const auto notify = [&](std::string_view text) {
                    tell(fmt::format("{}: {}", request.label, text), false);
                };
                const auto run = [&] {
                    Process::Command command = prepare_command(session_.places(), run_, executor,
                                                               request, name, turn.task.full);
                    command.on_tidings = [&](const Tidings& tidings) {
                        tidings.text.empty() ? void() : notify(tidings.text);
                    };
                    return run_logged(
                        command, request.timeout_ms,
                        fmt::format("{}/logs/{}.log", run_.snapshot.run.folder(), name), stop);
                };
                return run_insistently(run, notify);
            });
            session.offer<Notice>("attempt.notice", [&](const Notice& notice) {
                tell(notice.text, false);
                return Nothing{};
            });
            return work(session, turn);
        });
}

std::string Workspaces::call(squads_workspace_call function, const loader::Session& session,
                             const Turn& turn) const {
    const std::string text = to_text(turn);
    return abi::receive([&](const squads_sink* out) {
        return function(workspace_, &session, abi::bytes(text), out);
    });
}

}  // namespace squads::runner
