// The plugins that are installed, known by their manifests and loaded on first use.
#pragma once

#include <deque>
#include <mutex>
#include <squads/host.hpp>
#include <squads/inventory.hpp>
#include <squads/support/files.hpp>
#include <unordered_map>

#include "loader/manifest.hpp"

namespace squads::loader {

// Loads a library where a crash does no harm. Returns why it cannot be used, or nothing.
using Trial = std::string (*)(const fs::path& library);

class InstalledPlugin {
public:
    InstalledPlugin(Manifest manifest, fs::path library, Trial trial)
        : manifest(std::move(manifest)), library(std::move(library)), trial_(trial) {}

    const Manifest manifest;
    const fs::path library;

    // Loads the plugin if need be. Throws if it cannot, or if the table is not there.
    template <class Table>
    const Table& table(const char* id) const {
        return *static_cast<const Table*>(find_table(id));
    }

    const void* find_table(const char* id) const;

private:
    Trial trial_;
    mutable std::mutex loading_;
    mutable const squads_plugin* code_ = nullptr;
};

struct OfferedOperation {
    const Operation* operation;
    const InstalledPlugin* plugin;
};

class Registry {
public:
    // The bundled plugins, then the user's, then those on SQUADS_PLUGIN_PATH.
    static std::vector<fs::path> usual_folders();

    // A plugin that is unusable, or that takes a name which an earlier one has, is skipped.
    // Those outside the first folder are put to `trial` before they are loaded.
    // Last come those of the project, if there is one, that the user has trusted.
    explicit Registry(const std::vector<fs::path>& folders, Trial trial = nullptr,
                      const Places* places = nullptr);

    // Why a library could not be added in place of `replacing`; nothing if it could.
    std::optional<std::string> clash(const fs::path& library, const fs::path& replacing) const;

    const std::deque<InstalledPlugin>& plugins() const { return plugins_; }
    const std::vector<SkippedPlugin>& skipped() const { return skipped_; }

    // In the order in which they were declared.
    const std::vector<OfferedOperation>& operations() const { return operations_; }
    const OfferedOperation* find_operation(std::string_view name) const;

private:
    void add(const fs::path& library, Trial trial);
    std::optional<std::string> clash(const Row& names, const fs::path& replacing) const;

    std::deque<InstalledPlugin> plugins_;
    std::vector<SkippedPlugin> skipped_;
    std::vector<OfferedOperation> operations_;
    std::unordered_map<std::string, const InstalledPlugin*> owners_;  // By "the command 'run'".
};

}  // namespace squads::loader
