#include "running.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/diagram.hpp>
#include <squads/support/document.hpp>
#include <squads/support/format.hpp>
#include <squads/untrusted.hpp>

#include "citations.hpp"
#include "documents.hpp"
#include "plan_tasks.hpp"
#include "progress.hpp"

namespace squads::stories {
namespace {

constexpr Micros usual_plan_budget = 10'000'000;
constexpr std::int64_t usual_task_timeout_ms = std::int64_t{30} * 60'000;

// Each task's prompt holds the whole plan.
constexpr size_t most_plan_bytes = 512 << 10;
constexpr size_t most_plan_tasks = 100;

// They tell the agents' tools, and later origin_of_run(), what the run is of.
constexpr const char* plan_variable = "SQUADS_PLAN";
constexpr const char* story_variable = "SQUADS_STORY";
constexpr const char* ticket_variable = "SQUADS_TICKET";

constexpr const char* task_template =
#include "task.md.inc"
    ;
constexpr const char* from_ticket_text =
#include "from_ticket.md.inc"
    ;
constexpr const char* worker_briefing =
#include "briefing.md.inc"
    ;

std::optional<fs::path> markdown_file(const Places& places, const std::string& target) {
    for (const fs::path& base : {places.current, places.workspace}) {
        if (fold_case(target).ends_with(".md") && is_file(base / target)) {
            return (base / target).lexically_normal();
        }
    }
    return std::nullopt;
}

// A match's target is a path, so that no second look-up can find something else.
PlanFile plan_for_target(const Places& places, const std::string& target) {
    if (!match_plans(places, target).empty() || !match_stories(places, target).empty()) {
        return find_plan(places, target);
    }
    const std::optional<fs::path> path = markdown_file(places, target);
    if (!path) {
        return find_plan(places, target);
    }
    PlanFile plan{.file = *path, .head = read_plan_head(read_own_file(*path))};
    plan.partial = path->native().ends_with(".partial.md");
    plan.ticket = plan.head.origin.ticket;
    return plan;
}

std::string plan_text_of(const fs::path& path) {
    return normalise_text(read_own_file(path), path);
}

std::vector<PlannedTask> runnable_tasks(const std::string& text, const std::string& shown) {
    const auto [tasks, doubt] = read_tasks(text);
    if (doubt) {
        throw invalid("ambiguous_plan", fmt::format("{}:{}: {}", shown, doubt->line, doubt->cause),
                      doubt->remedy);
    }
    if (tasks.empty()) {
        throw invalid(
            "no_tasks", shown + " has no task that is still to do",
            "Put them under \"## Implementation tasks\", as \"### 1. TITLE\" or as a list.");
    }
    if (text.size() > most_plan_bytes || tasks.size() > most_plan_tasks) {
        throw invalid("limit",
                      fmt::format("{} is over the limit of {} tasks and {}", shown, most_plan_tasks,
                                  format_bytes(most_plan_bytes)),
                      "Split it into several plans.");
    }
    return tasks;
}

std::string quoted_markdown(std::string_view text) {
    return fmt::format("{0}markdown\n{1}\n{0}\n", fence_for(text), trim(text));
}

std::string task_name(size_t position) {
    return fmt::format("task-{}", position + 1);
}

// No command is ever taken from the plan: the check is the project's, or the user's --check.
Plan compile(const Host& host, const PlanFile& file, const catalog::PlanRequest& request) {
    const Places& places = host.places();
    const fs::path path = file.path({places.project});
    const std::string shown = display_path(path, places.project);
    const std::string text = plan_text_of(path);
    const Config config = load_config(places);
    Plan plan{.target = plan_target_prefix + (file.feature.empty() ? shown : file.name()),
              .source = shown,
              .task = file.head.title.empty() ? path.stem().string() : file.head.title};
    plan.task += trim(request.task).empty() ? "" : "\n\n" + request.task;
    plan.defaults = {.backends = config.backends,
                     .model = "sonnet",
                     .timeout_ms = usual_task_timeout_ms,
                     .workspace = worktree_kind};
    plan.briefing = {{.text = "You are \""}, {.value = Value::Agent}, {.text = worker_briefing}};
    plan.budget_micros = usual_plan_budget;
    plan.check_command = request.check ? *request.check : check_command(config, places.workspace);
    plan.distrusted = !file.ticket.empty() || !file.head.cited_id.empty();
    for (const PlannedTask& planned : runnable_tasks(text, shown)) {
        PlanTask task{.name = task_name(plan.tasks.size()),
                      .check = project_check,
                      .title = printable_line(planned.title)};
        std::ranges::transform(planned.after, std::back_inserter(task.depends_on), task_name);
        const std::string prompt = fmt::format(
            task_template, fmt::arg("plan", quoted_markdown(text)),
            fmt::arg("label", planned.label), fmt::arg("task", quoted_markdown(planned.text)),
            fmt::arg("trust", plan.distrusted ? from_ticket_text : ""));
        task.prompt = {{.text = "This is a plan for: "},
                       {.value = Value::Task},
                       {.text = "\n" + prompt},
                       {.value = Value::Results}};
        task.environment[plan_variable] = path;
        task.environment[story_variable] =
            file.story.empty() ? "" : file.feature + "/" + file.story;
        task.environment[ticket_variable] = file.ticket;
        plan.tasks.push_back(std::move(task));
    }
    return plan;
}

catalog::Match plan_match(const fs::path& path, const Places& places, bool weak) {
    return {"plan",           display_path(path, places.current),
            "plans.compile",  "plans.show",
            "plans.validate", weak};
}

catalog::Match story_match(const Story& story, const Places& places) {
    return {"story",
            display_path(story.folder({places.project}), places.current),
            "plans.compile",
            "stories.read",
            "stories.validate",
            true};
}

}  // namespace

Reply find_target(const Host& host, const catalog::Lookup& request) {
    const Places& places = host.places();
    const Layout layout{places.project};
    const std::string& target = request.target;
    std::vector<catalog::Match> matches;
    if (const std::string_view prefix = plan_target_prefix; target.starts_with(prefix)) {
        const PlanFile plan = plan_for_target(places, target.substr(prefix.size()));
        matches.push_back(plan_match(plan.path(layout), places, false));
        return {.data = matches};
    }
    const std::optional<fs::path> file = markdown_file(places, target);
    for (const PlanFile& plan : match_plans(places, target)) {
        matches.push_back(plan_match(plan.path(layout), places, !file));
    }
    for (const Story& story : match_stories(places, target)) {
        matches.push_back(story_match(story, places));
        matches.back().weak = !file;
    }
    if (matches.empty() && file) {
        matches.push_back(plan_match(*file, places, false));
    }
    return {.data = matches};
}

Reply compile_plan(const Host& host, const catalog::PlanRequest& request) {
    if (request.lead || !request.agent.empty()) {
        throw invalid("usage", "--lead and --agent are for squads, and this is a plan");
    }
    const PlanFile file = plan_for_target(host.places(), request.target);
    if (file.partial) {
        throw invalid(
            "partial_plan", file.file + " is an unfinished plan",
            "Plan its story again, or finish it yourself and take \".partial\" out of its "
            "name.");
    }
    return {.data = compile(host, file, request)};
}

Reply show_plan(const Host& host, const catalog::ShowRequest& request) {
    const PlanFile file = plan_for_target(host.places(), request.target);
    return request.graph || request.mermaid
               ? diagram_reply(compile(host, file, {}).tasks, request.mermaid)
               : describe_plan({host.places().project}, file);
}

Reply validate_plan(const Host& host, const catalog::Lookup& request) {
    const Places& places = host.places();
    const PlanFile file = plan_for_target(places, request.target);
    const fs::path path = file.path({places.project});
    const std::string shown = display_path(path, places.current);
    const std::string text = plan_text_of(path);
    const size_t tasks = runnable_tasks(text, shown).size();
    Findings findings =
        check_citations(text, places.workspace, project_files(host, places.workspace));
    if (file.partial) {
        findings.push_back({FindingKind::MalformedMetadata, 1, "", "the plan is unfinished"});
    }
    Reply reply{.data = {{"valid", findings.empty()},
                         {"path", path},
                         {"tasks", tasks},
                         {"findings", findings}},
                .failed = !findings.empty()};
    for (const Finding& finding : findings) {
        reply.view.push_back(
            view::text(fmt::format("{}:{}: {}", shown, finding.line, finding.detail)));
    }
    if (findings.empty()) {
        reply.view = {view::text(fmt::format("{} is valid: {}, and all that it cites exists.",
                                             shown, format_count(tasks, "task")))};
    }
    return reply;
}

Reply validate_story(const Host& host, const catalog::Lookup& request) {
    const Story story = find_story(host.places(), request.target);
    const fs::path path = story.path({host.places().project});
    read_own_file(path);
    if (story.intake.title.empty()) {
        throw invalid("no_title", display_path(path, host.places().current) + " has no title",
                      "Write one under \"## Title\".");
    }
    return {.data = {{"valid", true}, {"name", story.name()}, {"path", path}},
            .view = {view::text(fmt::format("The story {} is valid.", story.name()))}};
}

Reply origin_of_run(const Host& host, const OriginRequest& request) {
    const auto report = host.get<RunReport>("journal.run", {{"id", request.run}});
    if (!report.target.starts_with(plan_target_prefix) || report.results.empty()) {
        return {.data = nullptr};
    }
    auto task =
        host.get<PlanTask>("journal.task", {{"id", report.id}, {"task", report.results[0].task}});
    return {.data = RunOrigin{std::string(first_line(report.task)), task.environment[plan_variable],
                              task.environment[story_variable], task.environment[ticket_variable]}};
}

Reply note_progress(const Host&, const EndedRun& ended) {
    if (const std::string_view prefix = plan_target_prefix; ended.target.starts_with(prefix)) {
        Progress::record({ended.project}, ended.target.substr(prefix.size()),
                         LastRun{ended.run, ended.status});
    }
    return {};
}

}  // namespace squads::stories
