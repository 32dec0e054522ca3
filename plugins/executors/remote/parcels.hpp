// The files that travel beside the code: a launch's own, the run's, and the artifacts.
#pragma once

#include <squads/support/files.hpp>

namespace squads::remote {

// The ordinary files at or below a path. No link below it is followed.
std::vector<fs::path> files_at(const fs::path& path);

// Where a name that the other machine has chosen lies in a folder. It throws if that would be
// outside the folder, in a .git, or reached through a link.
fs::path place_within(const fs::path& folder, std::string_view name);

}  // namespace squads::remote
