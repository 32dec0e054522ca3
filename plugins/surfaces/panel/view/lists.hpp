// The list of a run's teammates and tasks, and the list of runs.
#pragma once

#include "state.hpp"

namespace squads::panel {

// Of a task's or a run's status, or of an event's type.
Tone tone_of(std::string_view status);

// A teammate's status is that of its work, and one that has completed has left.
std::string_view standing_of(const State& state, const TaskReport& task);

size_t task_list_height(const State& state);
Lines task_list(const State& state, Size size);
Lines run_list(const State& state, Size size);

// The first of the rows in sight, such that the selected one is in the middle if it can be.
size_t first_in_sight(size_t selected, size_t rows, size_t height);

// "▸ 3 ": the selection's mark, and the key that selects the row.
Line row_lead(size_t number, bool selected);

}  // namespace squads::panel
