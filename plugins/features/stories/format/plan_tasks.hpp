// Which parts of a plan are its tasks. Agents act on them, so what could be read in two ways is
// refused.
#pragma once

#include "plan_text.hpp"

namespace squads::stories {

struct PlannedTask {
    std::string label;  // Its number in the plan: "2", "2.1".
    std::string title;
    std::string text;
    std::vector<size_t> after;  // Positions of earlier tasks.
    size_t line = 0;
};

struct Doubt {
    size_t line = 0;
    std::string cause;
    std::string remedy;
};

struct TaskList {
    std::vector<PlannedTask> tasks;
    std::optional<Doubt> doubt;  // With one, there are no tasks.
};

// Those that are not ticked off. Each comes after the one before it, unless it has a line such as
// "Depends on: 1, 2" or "Depends on: none".
TaskList read_tasks(std::string_view text);

}  // namespace squads::stories
