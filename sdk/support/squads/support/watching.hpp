#pragma once

namespace squads {

// `watch` sets it for the command that it repeats. The host then starts and resumes no run.
inline constexpr const char* watching_variable = "SQUADS_WATCHING";

}  // namespace squads
