// What is found out once for a run, before any agent could have changed it.
#pragma once

#include <squads/dispatch.hpp>
#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::sandbox {

struct GitSurvey {
    fs::path folder;   // Empty outside a repository.
    size_t depth = 0;  // Of the workspace, below the repository's top.
    Row guarded;       // From the workspace: what git would run or obey. A folder ends in '/'.
    Row tracked;       // Files that look secret, but that git shows anyway.
    std::vector<fs::path> configs;
    fs::path excludes;  // If config names a file of ignore rules.
    SQUADS_FIELDS(folder, depth, guarded, tracked, configs, excludes)
};

struct Survey {
    fs::path programs;
    fs::path home;
    std::vector<fs::path> own_folders;  // The product's, which hold secrets and the journal.
    fs::path engine;                    // bwrap, docker or podman.
    bool rootless = false;              // The engine's root is the user.
    GitSurvey git;
    SQUADS_FIELDS(programs, home, own_folders, engine, rootless, git)
};

// The first three members. It refuses what no sandbox could do as asked.
Survey survey(const Host& host, const Venue& venue);

GitSurvey survey_git(const Host& host, const fs::path& workspace);

}  // namespace squads::sandbox
