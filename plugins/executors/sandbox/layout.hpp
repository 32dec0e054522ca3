// The files that a sandbox shows. Whatever is not named here does not exist inside it.
#pragma once

#include "survey.hpp"

namespace squads::sandbox {

enum class MountKind {
    Read,
    Write,
    StandIn,  // A folder of ours, which can be written, in the place of the user's.
    Link      // A symbolic link to `source`.
};

struct Mount {
    MountKind kind;
    fs::path source;
};

// By where they are inside. A folder comes before what is mounted below it.
using Mounts = std::map<fs::path, Mount>;

// It makes the folders and files that stand in for others. A container brings its own system and
// programs, and so is laid out `without_system`.
Mounts lay_out(const Dispatch& dispatch, const Survey& survey, bool without_system);

// The assistant's settings that exist.
std::vector<fs::path> settings_of(const Needs& needs);

bool is_in_system(const fs::path& path);

}  // namespace squads::sandbox
