// The command in config's `tonight.notify`.
#pragma once

#include "morning.hpp"

namespace squads::tonight {

// The project's if it is trusted, else the user's. Empty if there is none.
std::string notify_command(const Host& host, const fs::path& project);

Reply notify_to_trust(const Host& host, const Nothing&);

void notify(const Host& host, const MorningReport& report, const char* event,
            const std::string& message);

// That a person is needed, unless this night has said so for the same cause.
void notify_once(const Host& host, const Night& night, const std::string& cause,
                 const std::string& message);

}  // namespace squads::tonight
