#pragma once

#include <squads/operation.hpp>
#include <squads/support/files.hpp>

namespace squads::api {

// The files below a folder that git does not ignore, by their paths from it, in order. Only git
// reads its rules exactly, so this fails where there are rules and no git.
Row unignored_files(const fs::path& root, const fs::path& scratch);

}  // namespace squads::api
