// What is found out once for a run, before any agent could have changed it.
#pragma once

#include <squads/dispatch.hpp>
#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::sandbox {

struct Survey {
    fs::path programs;
    fs::path home;
    std::vector<fs::path> own_folders;  // The product's, which hold secrets and the journal.
    fs::path git_folder;                // Empty outside a repository.
    Row guarded;                        // From the workspace: what git would run or obey.
    Row tracked;                        // Files that look secret, but that git shows anyway.
    fs::path engine;                    // bwrap, docker or podman.
    bool rootless = false;              // The engine's root is the user.
    SQUADS_FIELDS(programs, home, own_folders, git_folder, guarded, tracked, engine, rootless)
};

// All but the last two members. It refuses a workspace that cannot be told from the home folder.
Survey survey(const Host& host, const Venue& venue);

// Whether `path` is `folder` or lies below it, going by their names alone.
bool holds(const fs::path& folder, const fs::path& path);

}  // namespace squads::sandbox
