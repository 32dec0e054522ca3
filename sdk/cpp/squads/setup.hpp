// What the user's config says about backends, and about where they run.
#pragma once

#include <filesystem>
#include <map>
#include <squads/sandbox.hpp>

namespace squads {

// Gathered whenever a run starts or resumes. Takes a SetupRequest; its data is a Setup.
inline constexpr const char* setup_topic = "run.setup";

struct SetupRequest {
    std::filesystem::path project;
    bool distrusted = false;  // As its plan says.
    SQUADS_FIELDS(project, distrusted)
};

// Settings for a plugin's backend of that name, or a backend of the user's own.
struct BackendConfig {
    std::string plugin;  // For one of the user's own: the plugin that drives `argv`.
    std::vector<std::string> argv;
    std::map<std::string, std::string> models;  // By tier.
    std::optional<bool> paid;
    std::string refusal;  // Why it may not be used.
    SQUADS_SPARSE_FIELDS(plugin, argv, models, paid, refusal)
};

struct Setup {
    std::map<std::string, BackendConfig> backends;
    std::vector<std::filesystem::path> writable;  // Folders that a confined agent may write too.
    std::vector<std::filesystem::path> caches;    // The same, but a sandbox has its own.
    std::string executor;
    SandboxSettings sandbox;
    // Variables that no agent or check is given, and no step of a distrusted plan.
    std::vector<std::string> withheld;
    // Changes to each backend's variables, by its name. They are never stored, so may be secrets.
    std::map<std::string, std::map<std::string, std::optional<std::string>>> environment;
    SQUADS_FIELDS(backends, writable, caches, executor, sandbox, withheld, environment)
};

}  // namespace squads
