#pragma once

#include <squads/host.hpp>

namespace squads::roster {

struct GoalRequest {
    std::string squad;
    std::string index;
    std::string text;
    Row metrics;
    bool all = false;
    std::string description;  // If given, a goal that no longer has it is left alone.
    SQUADS_FIELDS(squad, index, text, metrics, all, description)
};

Reply list_goals(const Host& host, const GoalRequest& request);
Reply set_goal(const Host& host, const GoalRequest& request);
Reply note_goal_progress(const Host& host, const GoalRequest& request);
Reply complete_goal(const Host& host, const GoalRequest& request);

}  // namespace squads::roster
