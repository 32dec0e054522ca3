// What is taken back of all that a layout shows: files that must not be written, and secrets.
#pragma once

#include "mounts.hpp"
#include "survey.hpp"

namespace squads::sandbox {

// What git or squads would obey, outside the sandbox, if an agent wrote it in the workspace. Only
// what exists can be made read-only, so each that is missing gets an empty folder.
inline constexpr const char* guarded_folders[] = {".git", ".squad", ".agents"};

// Refuses a workspace in which one of them is a link, as a link cannot be mounted on.
void require_guardable(const fs::path& workspace);

void add_guards(const Dispatch& dispatch, const Survey& survey, Mounts& mounts);

// Of the launch's folder; empty outside a repository.
fs::path repository_top(const Dispatch& dispatch, const Survey& survey);

}  // namespace squads::sandbox
