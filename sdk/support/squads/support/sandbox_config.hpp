// `executor` and `sandbox` in config.yaml.
#pragma once

#include <squads/host.hpp>
#include <squads/setup.hpp>

namespace squads {

class Field;

// Reads one file's into a Setup that has none.
void read_sandbox_settings(const Field& root, const Places& places, Setup& setup);

// Takes out of a project's settings whatever would give its agents more than the user's own do.
// Returns a line for each.
Row close_openings(Setup& project, const Setup& users);

// The user's settings count where the project has none, and the lists of both do.
void inherit_sandbox_settings(Setup& project, const Setup& users);

// "~" is the home folder, and a relative path is from the project.
std::filesystem::path path_in_config(const std::string& path, const Places& places);

}  // namespace squads
