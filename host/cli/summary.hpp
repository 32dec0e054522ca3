// Where a run stands, for a person.
#pragma once

#include <squads/report.hpp>

#include "cli/terminal.hpp"

namespace squads::cli {

inline const Row task_columns{"task", "status", "time", "cost", ""};

// A cleared task, or a teammate with nothing of its own to report.
bool is_background(const TaskReport& task);

// A row under `task_columns`.
Row task_row(const TaskReport& task, std::string detail);

// "3 of 5 tasks, 1m12s, $0.42 of $5.00"
std::string totals(const RunReport& report);

// The tasks, what went wrong, the totals and the next step. Paths are shown from `current`.
std::string summary(const Terminal& terminal, const RunReport& report,
                    const std::filesystem::path& current);

}  // namespace squads::cli
