// The programs that can make a sandbox of a layout.
#pragma once

#include "access.hpp"
#include "layout.hpp"

namespace squads::sandbox {

// These two set the survey's engine, or say why there is none.
void find_bubblewrap(const Venue& venue, Survey& survey);
void find_container_engine(const Host& host, const Venue& venue, Survey& survey);

// Each is followed by the warden's arguments.
Row bubblewrap_command(const Dispatch& dispatch, const Survey& survey);
Row container_command(const Dispatch& dispatch, const Survey& survey, const Access& access);

// How to mend what made bubblewrap print this.
std::string bubblewrap_hint(std::string_view errors);

}  // namespace squads::sandbox
