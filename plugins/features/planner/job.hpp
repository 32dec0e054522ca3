// What a planning run is to do. It is frozen in the run's plan, as the request of the draft's
// judge, so that it holds in a detached runner and after a resume.
#pragma once

#include "shelf.hpp"

namespace squads::planner {

inline constexpr const char* scout_task = "scout";
inline constexpr const char* draft_task = "draft";
inline constexpr const char* judge_operation = "planning.judge";

struct Job {
    std::string feature;
    std::string story;
    std::string title;
    std::string ticket;
    bool names_ticket = false;  // In the plan's file name.
    bool global_sequence = true;
    bool checks = true;
    bool strict = false;
    bool caches = true;
    std::string provider;
    std::string auth_mode;
    SQUADS_FIELDS(feature, story, title, ticket, names_ticket, global_sequence, checks, strict,
                  caches, provider, auth_mode)
};

}  // namespace squads::planner
