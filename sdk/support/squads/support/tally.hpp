// Which of a run's results are work that it was asked to do.
#pragma once

#include <squads/plan.hpp>
#include <squads/report.hpp>

namespace squads {

inline bool is_racer(const TaskReport& task) {
    return !task.backend.empty() && task.task.ends_with(racer_name("", task.backend));
}

inline bool counts(const TaskReport& task) {
    return !task.teammate && !is_racer(task) && task.error_code != "withdrawn";
}

}  // namespace squads
