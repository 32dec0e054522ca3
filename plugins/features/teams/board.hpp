// The commands under `squads team task`.
#pragma once

#include "crew.hpp"

namespace squads::teams {

struct AddRequest {
    std::string team;
    std::string text;
    std::string title;
    std::string name;
    std::optional<std::string> owner;  // If it is given, "alice:" in the text is only text.
    Row depends_on;
    std::string agent;
    std::string check;
    bool paused = false;
    SQUADS_FIELDS(team, text, title, name, owner, depends_on, agent, check, paused)
};

Reply add_task(const Host& host, const AddRequest& request);
Reply assign_task(const Host& host, const TeamRequest& request);
Reply unassign_task(const Host& host, const TeamRequest& request);
Reply link_tasks(const Host& host, const TeamRequest& request);
Reply unlink_tasks(const Host& host, const TeamRequest& request);
Reply pause_tasks(const Host& host, const TeamRequest& request);
Reply resume_tasks(const Host& host, const TeamRequest& request);
Reply cancel_tasks(const Host& host, const TeamRequest& request);
Reply clear_tasks(const Host& host, const TeamRequest& request);

}  // namespace squads::teams
