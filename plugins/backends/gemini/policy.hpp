#pragma once

#include <squads/attempt.hpp>

namespace squads::gemini {

// A server in the user's settings would displace ours of the same name, and `squads install` puts
// one there under the desk's.
inline constexpr const char* own_desk_server = "squads-team";

Json servers_of(const AttemptSpec& spec);

// The policy file that holds an agent to its level. No approval mode does: without a terminal,
// entering plan mode and leaving it again allows everything.
std::string policy_for(const AttemptSpec& spec);

}  // namespace squads::gemini
