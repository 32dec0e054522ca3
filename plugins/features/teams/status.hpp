// The commands that only read. None of them starts or resumes anything.
#pragma once

#include "crew.hpp"

namespace squads::teams {

Reply show_status(const Host& host, const TeamRequest& request);
Reply show_id(const Host& host, const TeamRequest& request);
Reply show_teams(const Host& host, const TeamRequest& request);
Reply list_tasks(const Host& host, const TeamRequest& request);
Reply show_task(const Host& host, const TeamRequest& request);
Reply list_dependencies(const Host& host, const TeamRequest& request);

// For an assistant's context: a few lines, or empty text.
Reply brief(const Host& host, const TeamRequest& request);

Reply shown_names(const Host& host, const TeamRequest& request);

// For completion.
Reply teammate_names(const Host& host, const Nothing&);
Reply task_names(const Host& host, const Nothing&);

}  // namespace squads::teams
