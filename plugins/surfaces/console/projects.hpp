// ~/.squad/recent-projects.json, which squad-kit's console keeps too.
#pragma once

#include <squads/host.hpp>

namespace squads::console {

// Puts this project first. A file that does not parse is warned of, and left as it is.
void note_project(const Host& host);

// Those that still exist, each with the command that opens its console.
Reply recent_projects(const Host& host, const Nothing&);

}  // namespace squads::console
