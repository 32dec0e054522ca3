#include "runner/run_operations.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <squads/budget.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/processes.hpp>
#include <squads/support/random.hpp>
#include <squads/support/text.hpp>
#include <squads/support/watching.hpp>
#include <thread>

#include "journal/report.hpp"
#include "loader/places.hpp"
#include "runner/process.hpp"
#include "runner/prompt.hpp"
#include "runner/run_folder.hpp"
#include "runner/runner.hpp"
#include "runner/shared_caps.hpp"
#include "runner/workspaces.hpp"

namespace squads::runner {

struct RunOperations::StartRequest {
    Plan plan;
    RunSettings settings;
    bool detach = false;
    SQUADS_FIELDS(plan, settings, detach)
};

namespace {

struct RunName {
    std::string id;
    SQUADS_FIELDS(id)
};

// It sorts by time in a folder listing; its random end keeps apart runs of the same second.
std::string new_run_id(std::int64_t now) {
    return format_local_time(now, "%Y%m%d-%H%M%S-") +
           random_text(5, "0123456789abcdefghjkmnpqrstvwxyz");
}

void check_task(const loader::Session& session, const Plan& plan) {
    const auto uses_task = [](const PlanTask& task) {
        return std::ranges::count(task.prompt, Value::Task, &PromptPart::value) > 0;
    };
    if (trim(plan.task).empty() && std::ranges::any_of(plan.tasks, uses_task)) {
        throw invalid("usage", fmt::format("'{}' needs a task", plan.target),
                      "Say what you want done after its name, or give --task-file.");
    }
    const auto can_see_task = [&](const PlanTask& task) {
        return uses_task(task) || !task.command.empty();
    };
    if (!plan.task.empty() && !plan.team && std::ranges::none_of(plan.tasks, can_see_task)) {
        session.warn(fmt::format(
            "no prompt of '{}' has {{{{task}}}}, so no agent will see the task", plan.target));
    }
}

void change_settings(RunSettings& settings, const RunSettings& changes) {
    settings.deadline.reset();
    settings.stops_to_ask = false;
    if (changes.sandbox && settings.executor == local_executor) {
        settings.executor.reset();
    }
    settings = overlaid(settings, changes);
}

void keep_minders_deadline(const loader::Session& session, journal::RunRecord& run) {
    const auto deadline =
        ask_minder(session, {.run = run.id, .target = run.target, .resuming = true})
            .value_or(Guidance{})
            .deadline;
    if (!deadline) {
        return;
    }
    if (*deadline <= now_ms()) {
        throw invalid("deadline",
                      "the run had to stop by " + format_local_time(*deadline, "%H:%M on %F"),
                      fmt::format("See what it left with `squads runs show {}`.", run.id));
    }
    run.settings.deadline = std::min(*deadline, run.settings.deadline.value_or(*deadline));
}

// A new budget is the user's answer to a cap, so tasks that had reached their own now draw on it.
void lift_reached_caps(journal::Snapshot& snapshot, const Plan& plan) {
    const std::vector<engine::TaskState> states = saved_states(snapshot);
    for (size_t task = 0; task < states.size(); ++task) {
        const std::optional<Micros>& cap = plan.tasks[task].cap_micros;
        if (cap && states[task].spent >= *cap) {
            snapshot.run.settings.uncapped.push_back(plan.tasks[task].name);
        }
    }
}

// For a preview: a teammate that could take a task on the board, or else the task itself.
size_t doer_of(const Plan& plan, size_t position) {
    const PlanTask& task = plan.tasks[position];
    for (size_t other = 0; task.part == Part::Board && other < plan.tasks.size(); ++other) {
        const PlanTask& teammate = plan.tasks[other];
        if (teammate.part == Part::Teammate &&
            (task.owner.empty() ? task.specialty.empty() || task.specialty == teammate.specialty
                                : task.owner == teammate.name)) {
            return other;
        }
    }
    return position;
}

// A team may be joined by anyone.
bool is_paid(const Plan& plan, const engine::RunRules& rules) {
    return plan.team || std::ranges::any_of(rules.tasks, &engine::TaskRules::paid);
}

// Refuses a run in which every task that could start is at a cap.
void require_headroom(journal::Journal& journal, const ClaimedRun& run) {
    engine::Engine engine(run.assignments.rules, saved_states(run.snapshot));
    engine.step(read_balances(journal, run.snapshot.run));
    const engine::Effects effects = engine.step(engine::event::Begin{});
    const auto* end = effects.empty() ? nullptr : std::get_if<engine::effect::End>(&effects.back());
    if (end == nullptr || end->status == RunStatus::Completed) {
        return;
    }
    bool at_cap = false;
    for (const engine::Effect& effect : effects) {
        const auto* changed = std::get_if<engine::effect::Changed>(&effect);
        const bool given_up = changed != nullptr && changed->state.failure &&
                              changed->state.status != TaskStatus::Pending &&
                              changed->state.status != TaskStatus::Blocked;
        if (given_up && changed->state.failure->kind == FailureKind::SharedCap) {
            throw invalid("budget", "nothing can start: " + changed->state.failure->message,
                          changed->state.failure->hint);
        }
        at_cap |= given_up && is_cap(changed->state.failure->kind);
    }
    if (!at_cap) {
        return;
    }
    throw invalid("budget",
                  fmt::format("the run has spent {}, and is still at its cap",
                              format_usd(journal::report_of(run.snapshot).cost_usd)),
                  fmt::format("Give it a higher total: `squads resume {} --budget USD`.",
                              run.snapshot.run.id));
}

}  // namespace

std::optional<Edits> find_edits(const loader::Session& session, const RunReport& report) {
    if (std::ranges::none_of(report.results,
                             [](const TaskReport& task) { return task.workspace.has_value(); })) {
        return std::nullopt;
    }
    for (const std::string& provider : session.providers(edits_topic)) {
        try {
            const Json edits = session
                                   .call(provider, RunReport{.id = report.id,
                                                             .status = report.status,
                                                             .workspace = report.workspace})
                                   .data;
            if (!edits.is_null()) {
                return edits.get<Edits>();
            }
        } catch (const Error& error) {
            session.warn(error.what());
        }
    }
    return std::nullopt;
}

RunOperations::RunOperations(loader::Session& session) : session_(session) {
    session.offer<StartRequest>("engine.preview", [this](StartRequest request) {
        return preview(std::move(request), Purpose::Preview);
    });
    session.offer<StartRequest>("engine.check", [this](StartRequest request) {
        return preview(std::move(request), Purpose::Check);
    });
    session.offer<StartRequest>("engine.start",
                                [this](StartRequest request) { return start(std::move(request)); });
    session.offer<ResumeRequest>("engine.resume",
                                 [this](const ResumeRequest& request) { return resume(request); });
    offer_live_operations();
    session.offer<RunName>("engine.cancel", [this](const RunName& request) {
        cancel(request.id);
        return Nothing{};
    });
    session.offer<journal::RunFilter>(
        "journal.runs", [this](const journal::RunFilter& request) { return list(request); });
    session.offer<ExecutionFilter>("journal.executions", [this](const ExecutionFilter& filter) {
        return has_journal() ? journal().executions(session_.places().project, filter)
                             : std::vector<Execution>();
    });
    session.offer<SpentRequest>("journal.spent", [this](const SpentRequest& request) {
        return has_journal() ? journal().spent(session_.places().project, request.account,
                                               start_of(request.period, now_ms()))
                             : 0;
    });
    session.offer<UsageFilter>("journal.usage", [this](const UsageFilter& filter) {
        return has_journal() ? journal().usage(filter) : std::vector<UsageEntry>();
    });
    session.offer<Nothing>("journal.limits", [this](const Nothing&) {
        return has_journal() ? journal().limits() : std::vector<LimitMet>();
    });
    session.offer<RunName>("journal.has", [this](const RunName& request) {
        const auto run = has_journal() ? journal().find(request.id) : std::nullopt;
        return run && run->project == session_.places().project;
    });
    session.offer<RunName>("journal.run", [this](const RunName& request) {
        return journal::report_of(journal().snapshot(find(request.id).number));
    });
    session.offer<RunName>("journal.summary", [this](const RunName& request) {
        RunReport report = journal::report_of(journal().snapshot(find(request.id).number));
        report.edits = find_edits(session_, report);
        return report;
    });
}

journal::Journal& RunOperations::journal() {
    if (!journal_) {
        journal_.emplace(session_.places().state);
    }
    return *journal_;
}

journal::RunRecord RunOperations::find(const std::string& id) {
    std::optional<journal::RunRecord> run = journal().find(id);
    if (!run) {
        throw invalid("unknown_run", fmt::format("there is no run '{}'", id), "See `squads runs`.");
    }
    return std::move(*run);
}

void RunOperations::place(Plan& plan) const {
    if (plan.project.empty()) {
        plan.project = session_.places().project;
    }
    if (plan.workspace.empty()) {
        plan.workspace = session_.places().workspace;
    }
}

PlanPreview RunOperations::preview(StartRequest request, Purpose purpose) const {
    Plan& plan = request.plan;
    place(plan);
    const Assignments assigned = assign(session_, plan, request.settings, purpose);
    arrange(session_, plan, assigned);
    const auto& [assignments, rules, backends, executors] = assigned;
    const journal::RunRecord run{.id = "RUN", .project = plan.project};
    const Handoff placeholder = [](const std::string& name) {
        return "<the result of " + name + ">";
    };
    const Micros budget = rules.budget.value_or(to_micros(max_usd));
    PlanPreview preview{plan.target, plan.source, plan.check_command};
    Micros worst = 0;
    for (size_t position = 0; position < plan.tasks.size(); ++position) {
        const PlanTask& task = plan.tasks[position];
        const size_t doer = doer_of(plan, position);
        const Assignment& assignment = assignments[doer];
        const engine::TaskRules& limits = rules.tasks[doer];
        if (assignment.choices.empty()) {
            continue;
        }
        const std::optional<Micros> cap = limits.paid ? limits.cap : 0;
        worst = std::min(worst + cap.value_or(budget), budget);
        preview.tasks.push_back({task.name, task.depends_on, assignment.choices[0].backend->name,
                                 assignment.choices[0].model, assignment.permissions,
                                 cap ? std::optional(to_usd(*cap)) : std::nullopt,
                                 static_cast<double>(assignment.timeout_ms) / 1000, limits.retries,
                                 render(task.prompt, task, plan, run, plan.workspace, placeholder),
                                 task.command, task.allowed_tools});
        const Placement placement =
            plan.tasks[doer].placement.value_or(Placement{shared_workspace});
        preview.tasks.back().workspace = placement.kind;
        preview.tasks.back().checks = placement.checks;
        preview.tasks.back().executor =
            assignment.executor != nullptr ? assignment.executor->label() : local_executor;
        for (const Choice& choice : std::span(assignment.choices).subspan(1)) {
            preview.tasks.back().fallbacks.push_back(choice.backend->name);
        }
    }
    preview.max_cost_usd = to_usd(worst);
    preview.briefing = plan.tasks.empty() ? ""
                                          : render(plan.briefing, plan.tasks[0], plan, run,
                                                   plan.workspace, placeholder);
    if (is_paid(plan, rules)) {
        preview.shared_caps = gather_shared_caps(session_, plan, rules);
        for (const SharedCap& cap : preview.shared_caps) {
            if (std::ranges::all_of(plan.tasks,
                                    [&](const PlanTask& task) { return covers(cap, task); })) {
                preview.max_cost_usd = std::min(preview.max_cost_usd, to_usd(cap.micros));
            }
        }
    }
    return preview;
}

ClaimedRun RunOperations::prepare(journal::Snapshot snapshot, Plan plan) const {
    if (!environment(watching_variable).empty()) {
        throw invalid("usage", "under `watch`, this would start a run at every refresh",
                      "Start it once, then `squads watch runs` or `squads attach`.");
    }
    std::vector<bool> finished;
    finished.reserve(plan.tasks.size());
    snapshot.tasks.resize(plan.tasks.size());
    for (const journal::TaskRecord& task : snapshot.tasks) {
        finished.push_back(task.status == TaskStatus::Completed ||
                           (task.part == Part::Teammate && task.status == TaskStatus::Failed));
    }
    Assignments assignments = assign(session_, plan, snapshot.run.settings, Purpose::Run, finished);
    for (size_t task = 0; task < plan.tasks.size(); ++task) {
        if (!finished[task]) {
            enrol(snapshot.tasks[task], plan.tasks[task], assignments.tasks[task]);
        }
    }
    snapshot.run.status = RunStatus::Running;
    snapshot.run.budget = assignments.rules.budget;
    const bool paid = is_paid(plan, assignments.rules);
    snapshot.run.settings.shared_caps =
        paid ? gather_shared_caps(session_, plan, assignments.rules) : std::vector<SharedCap>();
    add_pools(assignments.rules, plan, snapshot.run);
    return {.snapshot = std::move(snapshot),
            .plan = std::move(plan),
            .assignments = std::move(assignments),
            .prices = paid ? Prices::load(session_.places()) : Prices({})};
}

Follow RunOperations::start(StartRequest request) {
    Plan& plan = request.plan;
    place(plan);
    check_task(session_, plan);
    const std::int64_t now = now_ms();
    journal::Snapshot snapshot{{.id = new_run_id(now),
                                .project = plan.project,
                                .target = plan.target,
                                .headline = clip(plan.task, 1000),
                                .started_at = now,
                                .settings = request.settings,
                                .workspace = plan.workspace,
                                .team = plan.team.has_value()}};
    ClaimedRun run = prepare(std::move(snapshot), std::move(plan));
    arrange(session_, run.plan, run.assignments);
    // A run that began in a sandbox goes on in one, whatever becomes of config or of this machine.
    if (Executor* usual = run.assignments.executors->choose(run.plan.defaults.executor)) {
        run.assignments.executors->require(usual);
        run.plan.defaults.executor = usual->kind.name;
    }
    if (is_paid(run.plan, run.assignments.rules)) {
        require_headroom(journal(), run);
    }
    try {
        prepare_run_folder(run.snapshot.run, run.plan);
        run.claim = journal().create(run.snapshot, to_text(run.plan));
    } catch (const Error&) {
        std::error_code ignored;
        fs::remove_all(run.snapshot.run.folder(), ignored);
        throw;
    }
    return hand_over(std::move(run), request.detach);
}

Follow RunOperations::resume(const ResumeRequest& request) {
    const journal::RunRecord found = find_as_user(request.id);
    if (found.status == RunStatus::Completed) {
        return {found.id, FollowMode::Summary};
    }
    std::optional<journal::Claim> claim = journal().claims().take(found.number);
    if (!claim) {
        throw invalid("already_running", fmt::format("the run {} is still running", found.id),
                      fmt::format("Watch it with `squads attach {}`.", found.id));
    }
    journal::Snapshot snapshot = journal().snapshot(found.number);
    Plan plan = journal().plan(found.number);
    if (!is_folder(plan.workspace)) {
        throw invalid("io", fmt::format("the run's folder {} is gone", plan.workspace.string()),
                      "Put it back there.");
    }
    change_settings(snapshot.run.settings, request.settings);
    keep_minders_deadline(session_, snapshot.run);
    if (request.settings.budget_micros) {
        lift_reached_caps(snapshot, plan);
    }
    ClaimedRun run = prepare(std::move(snapshot), std::move(plan));
    run.claim = std::move(*claim);
    require_headroom(journal(), run);
    end_strays(found.mark());
    restore_run_folder(session_.places(), run.snapshot.run, run.plan);
    prepare_run_folder(run.snapshot.run, run.plan);

    journal::Changes changes;
    for (const Message& message : journal().queued_messages(found.number)) {
        if (message.kind == MessageKind::Cancel) {
            changes.messages.push_back({message.id, MessageStatus::Undeliverable});
        }
    }
    journal().commit(run.snapshot, changes);
    return hand_over(std::move(run), request.detach);
}

Follow RunOperations::hand_over(ClaimedRun run, bool detach) {
    const std::string id = run.snapshot.run.id;
    if (!detach) {
        claimed_.emplace(id, std::move(run));
        return {id, FollowMode::Drive};
    }
    const Descriptor nowhere = open_file("/dev/null", O_RDWR);
    const Descriptor log =
        open_file(run.snapshot.run.folder() + "/runner.log", O_WRONLY | O_CREAT | O_APPEND);
    reap_later(spawn(
        {loader::own_program(), detached_command, id}, {},
        {nowhere.get(), nowhere.get(), log.get(), run.claim.lock.get(), run.claim.listener.get()}));
    return {id, FollowMode::Attach};
}

ClaimedRun RunOperations::take(const std::string& id) {
    auto entry = claimed_.extract(id);
    if (!entry) {
        throw failed("unknown_run", fmt::format("this process has not claimed the run {}", id));
    }
    return std::move(entry.mapped());
}

ClaimedRun RunOperations::inherit(const std::string& id) {
    journal::Claim claim{Descriptor(3), Descriptor(4)};
    const journal::RunNumber number = find(id).number;
    ClaimedRun run = prepare(journal().snapshot(number), journal().plan(number));
    run.claim = std::move(claim);
    return run;
}

void RunOperations::cancel(const std::string& id) {
    const journal::RunNumber number = find(id).number;
    std::optional<journal::Claim> claim = journal().claims().take(number);
    // A runner that has recorded its end reads no more, and is about to let go.
    while (!claim && find(id).status != RunStatus::Running) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        claim = journal().claims().take(number);
    }
    if (!claim) {
        journal().post(number, {.kind = MessageKind::Cancel});
        return;
    }
    journal::Snapshot snapshot = journal().snapshot(number);
    if (snapshot.run.status == RunStatus::Running ||
        snapshot.run.status == RunStatus::Interrupted ||
        (snapshot.run.team && snapshot.run.status == RunStatus::Failed)) {
        end_strays(snapshot.run.mark());
        Recorder(journal(), snapshot, Plan(), [](auto) {}).close(RunStatus::Cancelled);
        announce_end(session_, snapshot.run);
    }
    journal().claims().release(number, std::move(*claim));
}

std::vector<RunReport> RunOperations::list(const journal::RunFilter& request) {
    std::vector<RunReport> reports;
    if (has_journal()) {
        for (const journal::RunRecord& run : journal().list(session_.places().project, request)) {
            reports.push_back(journal::report_of(run, journal().spend(run.number)));
        }
    }
    return reports;
}

}  // namespace squads::runner
