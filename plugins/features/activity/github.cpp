#include "github.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/ticket.hpp>

#include "commits.hpp"

namespace squads::activity {

std::optional<std::map<std::string, GitHubCounts>> count_on_github(const Host& host,
                                                                   const Survey& survey,
                                                                   std::int64_t since) {
    TrackerActivity found;
    try {
        found = host.get<TrackerActivity>("tracker.activity", {{"since", format_date(since)}});
    } catch (const Error& error) {
        host.warn(trim(fmt::format("no pull requests or issues are shown: {}. {}", error.what(),
                                   error.problem().hint)));
        return std::nullopt;
    }
    const std::vector<SquadSummary> squads(survey.squads.begin(), survey.squads.end());
    std::map<std::string, GitHubCounts> counts;
    const auto add = [&](const auto& items, size_t GitHubCounts::* count) {
        for (const auto& item : items) {
            const auto labelled = std::ranges::find_if(squads, [&](const SquadSummary& squad) {
                return std::ranges::count(item.labels, "squad:" + squad.name) > 0;
            });
            const SquadSummary* owner =
                labelled == squads.end() ? owner_by_scope(squads, item.title) : &*labelled;
            ++(counts[owner != nullptr ? owner->name : ""].*count);
        }
    };
    add(found.merged, &GitHubCounts::merged_prs);
    add(found.open, &GitHubCounts::open_issues);
    add(found.closed, &GitHubCounts::closed_issues);
    return counts;
}

void add_headings(Row& columns) {
    columns.insert(columns.begin() + 2, {"PRs", "issues closed/open"});
}

void add_counts(const GitHubCounts& counts, Json& squad, Row& row) {
    squad.update(counts);
    row.insert(row.begin() + 2, {std::to_string(counts.merged_prs),
                                 fmt::format("{}/{}", counts.closed_issues, counts.open_issues)});
}

}  // namespace squads::activity
