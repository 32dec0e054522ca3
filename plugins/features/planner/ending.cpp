#include "ending.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/turn.hpp>

#include "filing.hpp"
#include "plan_tasks.hpp"
#include "record.hpp"

namespace squads::planner {
namespace {

constexpr size_t most_shown_findings = 30;

constexpr const char* mend_template =
#include "mend.md.inc"
    ;

std::string finding_lines(const stories::Findings& findings) {
    Row lines;
    for (const stories::Finding& finding : findings) {
        if (lines.size() < most_shown_findings) {
            lines.push_back("- " + finding.detail);
        }
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

stories::Findings find_faults(const Host& host, const Job& job, const std::string& plan,
                              const fs::path& workspace) {
    const stories::TaskList list = stories::read_tasks(plan);
    if (list.doubt) {
        return {{stories::FindingKind::MalformedMetadata, list.doubt->line, "",
                 list.doubt->cause + ". " + list.doubt->remedy}};
    }
    if (list.tasks.empty()) {
        return {{stories::FindingKind::MalformedMetadata, 0, "",
                 "there is no task under \"## Implementation tasks\""}};
    }
    return job.checks
               ? stories::check_citations(plan, workspace, stories::project_files(host, workspace))
               : stories::Findings();
}

std::string read_if_plain(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(fs::symlink_status(path, ignored))
               ? read_plain_file(path, max_input_bytes)
               : "";
}

// The fullest that there is of a draft that was stopped or turned down.
std::string salvage(const PlanningRun& run) {
    const fs::path& folder = run.report.run_dir;
    std::string said;
    for (const RunEvent& event : run.events) {
        said += event.task == draft_task && event.type == Said::type ? event.text + "\n\n" : "";
    }
    const int attempts = run.task(draft_task)->attempts;
    for (const std::string& text :
         {read_if_plain(folder / "artifacts/draft.md"),
          read_if_plain(folder / fmt::format("logs/draft.{}.stdout", attempts)), said}) {
        if (!trim(text).empty()) {
            return text;
        }
    }
    return "";
}

// A run that failed before it had written a word, say for want of a key, leaves no file.
void leave_partial(const Host& host, const PlanningRun& run) {
    const auto stopped = std::ranges::find_if(run.report.results, [](const TaskReport& task) {
        return task.status != TaskStatus::Completed;
    });
    const bool has_cause = stopped != run.report.results.end() && stopped->error;
    const FailureKind kind =
        enum_named<FailureKind>(has_cause ? stopped->error_code.value_or("") : "")
            .value_or(FailureKind::Error);
    const bool was_stopped =
        run.report.status != RunStatus::Failed || is_cap(kind) || kind == FailureKind::Timeout;
    Draft draft{run.report.id, credit_of(run), salvage(run)};
    if (draft.text.empty() && !was_stopped) {
        return;
    }
    draft.shortfall = fmt::format("This plan is unfinished: {}. To go on: `squads resume {}`",
                                  run.report.status == RunStatus::Failed && has_cause
                                      ? printable_line(clip(*stopped->error, 500))
                                      : fmt::format("its run was {}", name_of(run.report.status)),
                                  run.report.id);
    if (kind == FailureKind::Review) {
        draft.shortfall +=
            "\n\n" + finding_lines(find_faults(host, run.job, plan_in_answer(draft.text),
                                               run.report.workspace));
    }
    if (const std::string scouted = read_if_plain(run.report.run_dir / "artifacts/scout.md");
        draft.text.empty() && !scouted.empty()) {
        draft.text = "## Context\n\n" + scouted;
    }
    const stories::Layout layout{run.report.project};
    const Descriptor lock = layout.lock();
    host.warn("the unfinished plan is in " +
              display_path(file_draft(layout, run.job, draft).path(layout), host.places().current));
}

}  // namespace

Reply judge_draft(const Host& host, const JudgeRequest& request) {
    const std::string plan = plan_in_answer(read_plain_file(request.artifact, max_input_bytes));
    const stories::Findings findings = find_faults(host, request.job, plan, request.directory);
    const std::string count = format_count(findings.size(), "finding");
    if (request.job.checks) {
        host.call("attempt.notice", {{"text", "checked what the plan cites: " + count}});
    }
    if (findings.empty() ||
        (!request.job.strict && findings[0].kind != stories::FindingKind::MalformedMetadata)) {
        return {.data = Judgement()};
    }
    return {.data = Judgement{Failure{
                .kind = FailureKind::Review,
                .message = fmt::format("the check has {}: {}{}", count, findings[0].detail,
                                       findings.size() > 1 ? ", …" : ""),
                .evidence =
                    fmt::format(mend_template, fmt::arg("findings", finding_lines(findings)))}}};
}

Reply save_draft(const Host& host, const EndedRun& ended) {
    const PlanningRun run = load_planning_run(host, ended.run).value();
    const stories::Layout layout{run.report.project};
    const Descriptor lock = layout.lock();
    std::optional<stories::PlanFile> plan = filed_by(layout, run.job, ended.run);
    if (!plan || plan->partial) {
        const std::string text =
            read_plain_file(run.report.run_dir / "artifacts/draft.md", max_input_bytes);
        plan = file_draft(layout, run.job, {ended.run, credit_of(run), text});
    }
    return {.view = {view::text("saved " + display_path(plan->path(layout), layout.project))}};
}

Reply close_planning(const Host& host, const EndedRun& ended) {
    const std::optional<PlanningRun> run =
        ended.target == planning_target ? load_planning_run(host, ended.run) : std::nullopt;
    if (!run) {
        return {};
    }
    if (ended.status != RunStatus::Completed) {
        leave_partial(host, *run);
    }
    const stories::Layout layout{ended.project};
    const std::optional<stories::PlanFile> plan = filed_by(layout, run->job, ended.run);
    const std::int64_t began = now_ms();
    stories::Findings findings;
    if (plan && run->job.checks) {
        findings =
            find_faults(host, run->job, read_file(plan->path(layout)), run->report.workspace);
    }
    host.call("history.keep", {{"project", ended.project},
                               {"record", record_of(*run, plan, findings, now_ms() - began)}});
    return {};
}

Reply tell_identity(const Host& host, const EndedRun& named) {
    const std::optional<PlanningRun> run = load_planning_run(host, named.run);
    return {.data = run ? identity_of(*run) : Json::object()};
}

Reply tell_outcome(const Host& host, const EndedRun& ended) {
    const Json record = host.call("history.record", {{"run", ended.run}}).data;
    const Places& places = host.places();
    Reply reply{.data = host.call("journal.run", {{"id", ended.run}}).data,
                .failed = !record.value("success", false)};
    const Json file = record.value("planFile", Json());
    reply.data["planPath"] =
        file.is_string() ? Json(places.project / file.get<std::string>()) : Json();
    if (reply.failed) {
        return reply;
    }
    const std::string path = display_path(places.project / file.get<std::string>(), places.current);
    for (const auto& finding : record.at("validation").at("issues").get<stories::Findings>()) {
        host.warn(fmt::format("{}:{}: {}", path, finding.line, finding.detail));
    }
    reply.view = {view::text("\nThe plan is in " + path),
                  view::note("Read it, then carry it out: squads run " + shell_quote(path))};
    return reply;
}

}  // namespace squads::planner
