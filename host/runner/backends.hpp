// The backends that a run can choose from: the plugins', and those that config defines.
#pragma once

#include <squads/setup.hpp>

#include "loader/session.hpp"
#include "runner/process.hpp"

namespace squads::runner {

struct Backend {
    std::string name;
    const loader::InstalledPlugin* plugin = nullptr;
    BackendInfo info;  // With config's changes.
    BackendConfig config;
    Environment environment;  // Config's changes to it.

    bool is_installed() const;

    // Why it cannot hold an agent to that level on this machine; empty if it can.
    std::string obstacle_to(Permissions permissions, bool sandboxed = false) const;
    // By Landlock.
    bool is_confined_at(Permissions permissions, bool sandboxed = false) const;
};

// It must not move once backends have been chosen from it.
struct Backends {
    std::vector<Backend> all;
    Setup setup;

    // With no request, config is not read.
    static Backends find(const loader::Session& session,
                         const std::optional<SetupRequest>& request);

    // Where a confined agent may write, beside its workspace.
    Row writable() const;

    // A tier, or another provider's model, as this backend's own. Refuses a mistyped word.
    std::string model_on(const Backend& backend, const std::string& wanted) const;
};

// "Choose from: ..."
std::string model_choices(const Backend& backend);

}  // namespace squads::runner
