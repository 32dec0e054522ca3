#include "runner/system_operations.hpp"

#include <fmt/format.h>

#include <squads/support/lines.hpp>
#include <squads/support/text.hpp>

#include <squads/support/prices.hpp>
#include "loader/places.hpp"
#include "runner/backends.hpp"
#include "runner/commands.hpp"
#include "runner/executors.hpp"

namespace squads::runner {
namespace {

struct BackendsRequest {
    bool configured = false;
    SQUADS_FIELDS(configured)
};

struct InventoryRequest {
    bool untried = false;
    SQUADS_FIELDS(untried)
};

struct ClashRequest {
    fs::path library;
    fs::path replacing;
    SQUADS_FIELDS(library, replacing)
};

struct ExecutorsRequest {
    std::string check;
    RunSettings settings;
    SQUADS_FIELDS(check, settings)
};

struct ModelName {
    std::string model;
    SQUADS_FIELDS(model)
};

Inventory take_inventory(const loader::Session& session, bool untried) {
    Inventory inventory{.skipped = session.registry().skipped()};
    for (const loader::InstalledPlugin& plugin : session.registry().plugins()) {
        const loader::Manifest& manifest = plugin.manifest;
        if (std::string fault = untried ? "" : try_loading(plugin.library); !fault.empty()) {
            inventory.skipped.push_back({plugin.library, std::move(fault)});
        } else {
            inventory.plugins.push_back({manifest.name, manifest.kind, manifest.version,
                                         manifest.description, plugin.library});
        }
    }
    return inventory;
}

// The one that a run would begin on. A name that no plugin has may be config's, and is taken as it
// is.
std::string first_backend(const loader::Session& session, const Row& preferred) {
    const Backends backends = Backends::find(session, std::nullopt);
    std::string missing;
    for (const std::string& name : preferred.empty() ? Row(1) : preferred) {
        bool known = name.empty();
        for (const Backend& backend : backends.all) {
            if (name.empty() ? backend.info.assistant
                             : backend.info.answers_to(backend.name, fold_case(name))) {
                if (backend.is_installed()) {
                    return backend.name;
                }
                missing = missing.empty() ? backend.name : missing;
                known = true;
            }
        }
        if (!known) {
            return name;
        }
    }
    return missing;
}

std::vector<BackendEntry> list_backends(const loader::Session& session,
                                        const BackendsRequest& request) {
    std::vector<BackendEntry> entries;
    const Backends backends = Backends::find(
        session,
        request.configured ? std::optional(SetupRequest{session.places().project}) : std::nullopt);
    for (const Backend& backend : backends.all) {
        BackendEntry& entry = entries.emplace_back(
            BackendEntry{backend.name, backend.info, backend.is_installed(),
                         backend.plugin->manifest.name, backend.info.permissions,
                         backend.is_confined_at(Permissions::Edit), backend.config.refusal});
        std::erase_if(entry.permissions,
                      [&](Permissions level) { return !backend.obstacle_to(level).empty(); });
    }
    return entries;
}

std::vector<ExecutorEntry> list_executors(const loader::Session& session,
                                          const ExecutorsRequest& request) {
    const Places& places = session.places();
    Executors executors(session, {.project = places.project, .workspace = places.workspace},
                        request.settings,
                        Backends::find(session, SetupRequest{places.project}).setup);
    Executor* tried = request.check.empty() ? nullptr : executors.named(request.check);
    std::vector<ExecutorEntry> entries;
    for (Executor& executor : executors.all()) {
        if (request.check.empty() || &executor == tried) {
            entries.push_back({executor.kind});
        }
    }
    try {
        executors.require(tried);
        if (tried != nullptr && tried->checked->is_object()) {
            entries.front().summary = tried->checked->value("summary", "");
        }
    } catch (const Error& error) {
        entries.front().problem = error.problem();
    }
    return entries;
}

// A launch that has come from another machine gets this one's keys, and its sandbox.
Wrapped adopt(const loader::Session& session, Dispatch dispatch) {
    const Venue& venue = dispatch.venue;
    const bool is_assistant = !dispatch.stand_in.empty();
    if (is_assistant) {
        Setup setup = Backends::find(session, SetupRequest{"/"}).setup;
        if (const std::string& refusal = setup.backends[dispatch.purpose].refusal;
            !refusal.empty()) {
            throw invalid("untrusted", refusal);
        }
        for (const std::string& name : setup.withheld) {
            dispatch.environment.emplace(name, std::nullopt);
        }
        dispatch.environment.merge(setup.environment[dispatch.purpose]);
    }
    if (!venue.sandboxed) {
        return {std::move(dispatch.argv), std::move(dispatch.environment)};
    }
    Executors executors(session, {.project = venue.project, .workspace = venue.workspace},
                        {.sandbox = venue.sandbox}, {});
    Executor* sandbox = executors.named(any_sandbox);
    executors.require(sandbox);
    return sandbox->wrap(std::move(dispatch));
}

}  // namespace

std::string try_loading(const fs::path& library) {
    const ProcessResult trial =
        run_process({{loader::library_folder() / "manifest", library}, "/"});
    if (trial.timed_out) {
        return "it hangs when it is loaded";
    }
    if (trial.exit_status > 1) {
        return "loading it crashes: the process " + describe_exit(trial.exit_status);
    }
    return trial.exit_status == 0 ? "" : std::string(trim(trial.errors));
}

void offer_system_operations(loader::Session& session) {
    session.offer<ProcessRequest>("process.run", [&](ProcessRequest request) {
        request.directory = session.places().workspace / request.directory;
        return run_process(request);
    });
    session.offer<InventoryRequest>("plugins.inventory", [&](const InventoryRequest& request) {
        return take_inventory(session, request.untried);
    });
    session.offer<ClashRequest>("plugins.clash", [&](const ClashRequest& request) {
        return session.registry().clash(request.library, request.replacing);
    });
    session.offer<Row>("backends.first",
                       [&](const Row& preferred) { return first_backend(session, preferred); });
    session.offer<BackendsRequest>("backends.list", [&](const BackendsRequest& request) {
        return list_backends(session, request);
    });
    session.offer<ExecutorsRequest>("executors.list", [&](const ExecutorsRequest& request) {
        return list_executors(session, request);
    });
    session.offer<Dispatch>("executors.adopt",
                            [&](Dispatch dispatch) { return adopt(session, std::move(dispatch)); });
    session.offer<ModelName>("prices.known", [&](const ModelName& asked) {
        return Prices::load(session.places()).quote(asked.model, {}, true).known;
    });
}

}  // namespace squads::runner
