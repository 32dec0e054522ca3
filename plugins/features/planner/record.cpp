#include "record.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/attempt.hpp>
#include <squads/support/format.hpp>

namespace squads::planner {
namespace {

struct Stats {
    std::int64_t turns = 0;
    std::int64_t input_tokens = 0;
    std::int64_t output_tokens = 0;
    std::int64_t cache_creation_tokens = 0;
    std::int64_t cache_read_tokens = 0;
    double cache_hit_ratio = 0;
    std::int64_t duration_ms = 0;
    SQUADS_FIELDS(turns, input_tokens, output_tokens, cache_creation_tokens, cache_read_tokens,
                  cache_hit_ratio, duration_ms)
};

std::string provider_of(const PlanningRun& run) {
    return run.job.provider.empty() ? run.task(draft_task)->backend : run.job.provider;
}

// The one that answered, where the backend has said so; else the tier that was asked for.
std::string model_of(const PlanningRun& run) {
    const UsageEntry* most = nullptr;
    for (const UsageEntry& entry : run.usage) {
        if (entry.agent == draft_task &&
            (most == nullptr || entry.cost_micros > most->cost_micros)) {
            most = &entry;
        }
    }
    const std::string& model = most != nullptr ? most->model : run.task(draft_task)->model;
    return model.empty() ? "default" : model;
}

Stats stats_of(const PlanningRun& run) {
    const Tokens& tokens = run.report.tokens;
    Stats stats{0, tokens.input, tokens.output, tokens.cache_write, tokens.cache_read};
    for (const UsageEntry& entry : run.usage) {
        stats.turns += entry.calls;
    }
    stats.cache_hit_ratio =
        static_cast<double>(tokens.cache_read) /
        static_cast<double>(std::max<std::int64_t>(tokens.input + tokens.cache_read, 1));
    stats.duration_ms = run.report.duration_ms;
    return stats;
}

Json scout_record(const PlanningRun& run) {
    const TaskReport* scout = run.task(scout_task);
    if (scout == nullptr) {
        return {{"enabled", false}};
    }
    std::int64_t tokens = 0;
    for (const UsageEntry& entry : run.usage) {
        tokens += entry.agent == scout_task ? entry.tokens.input + entry.tokens.output : 0;
    }
    const bool answered = scout->artifact_path && is_file(*scout->artifact_path);
    const std::string answer = answered ? read_plain_file(*scout->artifact_path) : "";
    const auto selected = std::ranges::count_if(
        stories::classified_lines(answer),
        [](const markdown::Line& line) { return line.kind == markdown::Kind::Item; });
    return {{"enabled", true},
            {"selectedCount", selected},
            {"tokensUsed", tokens},
            {"durationMs", scout->duration_ms}};
}

}  // namespace

const TaskReport* PlanningRun::task(std::string_view name) const {
    const auto found = std::ranges::find(report.results, name, &TaskReport::task);
    return found == report.results.end() ? nullptr : &*found;
}

std::optional<PlanningRun> load_planning_run(const Host& host, const std::string& id) {
    PlanningRun run;
    run.report = host.get<RunReport>("journal.run", {{"id", id}});
    if (run.task(draft_task) == nullptr) {
        return std::nullopt;
    }
    const auto draft = host.get<PlanTask>("journal.task", {{"id", id}, {"task", draft_task}});
    if (draft.judges.empty() || draft.judges[0].operation != judge_operation) {
        return std::nullopt;
    }
    run.job = draft.judges[0].request.at("job").get<Job>();
    run.events =
        host.get<std::vector<RunEvent>>("journal.events", {{"id", id}, {"limit", 100'000}});
    run.usage = host.get<std::vector<UsageEntry>>("journal.usage", {{"run", id}});
    return run;
}

Json identity_of(const PlanningRun& run) {
    Json identity{{"provider", provider_of(run)},
                  {"model", model_of(run)},
                  {"backend", run.task(draft_task)->backend}};
    if (!run.job.auth_mode.empty()) {
        identity["authMode"] = run.job.auth_mode;
    }
    return identity;
}

std::string credit_of(const PlanningRun& run) {
    size_t reads = 0;
    std::uintmax_t bytes = 0;
    std::set<std::string> seen;
    for (const RunEvent& event : run.events) {
        if (event.type != ToolCall::type) {
            continue;
        }
        ++reads;
        const fs::path path = run.report.workspace / event.data.value("detail", "");
        if (is_file(path) && seen.insert(path).second) {
            bytes += fs::file_size(path);
        }
    }
    return fmt::format("{}/{}, at {}, {} reads / {:.1f} KB context, {} in / {} out tokens",
                       provider_of(run), replace_all(printable_line(model_of(run)), ">", ""),
                       format_iso_time(now_ms()), reads, static_cast<double>(bytes) / 1024,
                       run.report.tokens.input, run.report.tokens.output);
}

Json record_of(const PlanningRun& run, const std::optional<stories::PlanFile>& plan,
               const stories::Findings& findings, std::int64_t check_ms) {
    const RunReport& report = run.report;
    std::map<std::string, int> by_kind;
    for (const stories::Finding& finding : findings) {
        ++by_kind[std::string(name_of(finding.kind))];
    }
    const Json validation{{"enabled", run.job.checks},
                          {"issuesCount", findings.size()},
                          {"issuesByKind", by_kind},
                          {"issues", findings},
                          {"durationMs", check_ms}};
    const Json scout = scout_record(run);
    Json record{{"version", 1},
                {"runId", report.id},
                {"feature", run.job.feature},
                {"storyId", run.job.story},
                {"startedAt", report.started_at},
                {"completedAt", format_iso_time(now_ms())},
                {"status", report.status},
                {"success", plan && !plan->partial},
                {"partial", plan && plan->partial},
                {"planFile", plan ? Json(".squad/plans/" + plan->name()) : Json()},
                {"stats", stats_of(run)},
                {"costUsd", report.cost_usd},
                {"cacheEnabled", run.job.caches},
                {"durationMs", report.duration_ms},
                {"scout", scout},
                {"validation", validation}};
    record.update(identity_of(run));
    return record;
}

}  // namespace squads::planner
