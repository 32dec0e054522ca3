// Counts of pull requests and issues, from the project's tracker.
#pragma once

#include "standing.hpp"

namespace squads::activity {

struct GitHubCounts {
    size_t merged_prs = 0;
    size_t open_issues = 0;
    size_t closed_issues = 0;
    SQUADS_FIELDS(merged_prs, open_issues, closed_issues)
};

// By squad: by a `squad:NAME` label, else by the title's scope. If that fails, it warns and gives
// nothing.
std::optional<std::map<std::string, GitHubCounts>> count_on_github(const Host& host,
                                                                   const Survey& survey,
                                                                   std::int64_t since);

// Their columns follow a table's first two, the squad and its commits.
void add_headings(Row& columns);
void add_counts(const GitHubCounts& counts, Json& squad, Row& row);

}  // namespace squads::activity
