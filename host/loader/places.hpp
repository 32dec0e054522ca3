// Where things are.
#pragma once

#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::loader {

fs::path own_program();

// The bundled plugins and helper programs, found from the program's own path so that an
// installation can be moved.
fs::path library_folder();

fs::path user_folder();

// Finds the project around the current folder, unless `project` names one.
Places find_places(const std::optional<fs::path>& project);

// What a command would find that was typed in `folder`.
Places places_from(Places places, const fs::path& folder);

}  // namespace squads::loader
