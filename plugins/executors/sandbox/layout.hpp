// What one launch is shown.
#pragma once

#include "mounts.hpp"
#include "survey.hpp"

namespace squads::sandbox {

// A container brings its own system and programs, and so is laid out `without_system`.
std::map<fs::path, Mount> lay_out(const Dispatch& dispatch, const Survey& survey,
                                  bool without_system);

// The assistant's settings that exist.
std::vector<fs::path> settings_of(const Needs& needs);

bool is_in_system(const fs::path& path);
bool is_toolchain(const SandboxSettings& asked, const fs::path& path);

}  // namespace squads::sandbox
