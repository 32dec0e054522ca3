// The journal's queries across runs.
#include <squads/support/format.hpp>

#include "journal/journal.hpp"
#include "journal/report.hpp"

namespace squads::journal {

std::vector<Execution> Journal::executions(const fs::path& project, const ExecutionFilter& filter) {
    std::vector<Execution> found;
    Query row = database_.query(
        "SELECT runs.number, runs.id, runs.target, runs.status, tasks.name, tasks.agent, "
        "tasks.account, "
        "tasks.backend, tasks.model, tasks.status, tasks.failure, min(attempts.started_at), "
        "sum(attempts.duration_ms), sum(cost), sum(input_tokens), sum(output_tokens), "
        "sum(cache_write_tokens), sum(cache_write_hour_tokens), sum(cache_read_tokens), "
        "coalesce(tasks.receipt ->> 'result', 'unchecked'), tasks.reworks "
        "FROM runs CROSS JOIN tasks ON tasks.run = runs.number "
        "CROSS JOIN attempts ON attempts.run = tasks.run AND attempts.task = tasks.position "
        "WHERE runs.project = ?1 AND substr(runs.id, 1, length(?2)) = ?2 "
        "GROUP BY runs.number, tasks.position HAVING max(attempts.started_at) >= ?3 "
        "ORDER BY runs.number DESC, tasks.position DESC",
        project.native(), filter.id.substr(0, filter.id.find('/')), filter.since);
    while ((filter.limit == 0 || found.size() < filter.limit) && row.next()) {
        const std::string account = row.text(6);
        const RunStatus recorded = row.named<RunStatus>(3);
        Execution execution{
            .id = row.text(1) + "/" + row.text(4),
            .run = row.text(1),
            .target = row.text(2),
            .squad = account.substr(0, account.find('/')),
            .agent = row.text(5),
            .backend = row.text(7),
            .model = row.text(8),
            .status =
                true_status(row.named<TaskStatus>(9), recorded == RunStatus::Running
                                                          ? read_checked_run(row.integer(0)).status
                                                          : recorded),
            .started_at = format_iso_time(row.integer(11)),
            .duration_ms = row.integer(12),
            .cost_usd = to_usd(row.integer(13)),
            .tokens = Tokens{row.integer(14), row.integer(15), row.integer(16), row.integer(17),
                             row.integer(18)},
            .error = row.is_null(10) ? "" : from_text<Failure>(row.text(10)).message,
            .checked = row.named<CheckResult>(19),
            .reworks = static_cast<int>(row.integer(20))};
        if (filter.admits(execution)) {
            found.push_back(std::move(execution));
        }
    }
    return found;
}

}  // namespace squads::journal
