#include "loader/registry.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>
#include <squads/support/trust.hpp>

#include "loader/digest.hpp"
#include "loader/library.hpp"
#include "loader/places.hpp"

namespace squads::loader {
namespace {

Manifest read_manifest(const fs::path& library) {
    const fs::path path = fs::path(library).replace_extension(".json");
    const std::optional<std::string> text = read_file_if_present(path, max_input_bytes);
    if (!text) {
        throw failed("plugin",
                     fmt::format("it has no manifest {} beside it", path.filename().string()));
    }
    static const Digest digest(library_folder() / "plugins.digest");
    if (std::optional<Manifest> known = digest.find(*text)) {
        return std::move(*known);
    }
    try {
        const Json json = parse_json(*text);
        // Before the rest, which a later ABI may have reshaped.
        check_abi(json.value("abi", 0U));
        return json.get<Manifest>();
    } catch (const Json::exception& error) {
        throw failed("plugin", fmt::format("its manifest is damaged: {}", error.what()));
    }
}

std::vector<std::string> names_taken_by(const Manifest& manifest) {
    std::vector<std::string> names{"the name '" + manifest.name + "'"};
    for (const std::string& alias : manifest.backend ? manifest.backend->aliases : Row()) {
        names.push_back("the name '" + alias + "'");
    }
    for (const Operation& operation : manifest.operations) {
        names.push_back("the operation '" + operation.name + "'");
        if (!operation.command.empty()) {
            names.push_back("the command '" + operation.command + "'");
        }
        for (const std::string& alias : operation.aliases) {
            names.push_back("the command '" + alias + "'");
        }
    }
    return names;
}

}  // namespace

const void* InstalledPlugin::find_table(const char* id) const {
    try {
        const std::scoped_lock lock(loading_);
        if (code_ == nullptr) {
            if (const std::string fault = trial_ != nullptr ? trial_(library) : "";
                !fault.empty()) {
                throw failed("plugin", fault);
            }
            code_ = &load_library(library);
        }
        const void* table = code_->name == manifest.name ? code_->find(id) : nullptr;
        if (table == nullptr) {
            throw failed("plugin", "it does not match its manifest");
        }
        return table;
    } catch (const Error& error) {
        throw invalid("plugin",
                      fmt::format("skipped the plugin {}: {}", library.string(), error.what()),
                      "Build it again, or remove it.");
    }
}

std::vector<fs::path> Registry::usual_folders() {
    std::vector<fs::path> folders{library_folder() / "plugins", user_folder() / "plugins"};
    const std::string search_path = environment("SQUADS_PLUGIN_PATH");
    for (const std::string_view folder : split(search_path, ':')) {
        // An empty entry would mean the current folder, and so load code from any checkout.
        if (!folder.empty()) {
            folders.push_back(fs::absolute(folder));
        }
    }
    return folders;
}

Registry::Registry(const std::vector<fs::path>& folders, Trial trial, const Places* places) {
    const auto scan = [&](const fs::path& folder, const auto& add_file) {
        for (const std::string& name : names_in(folder)) {
            try {
                if (name.ends_with(".so")) {
                    add_file(name);
                }
            } catch (const std::exception& error) {
                skipped_.push_back({folder / name, error.what()});
            }
        }
    };
    for (const fs::path& folder : folders) {
        scan(folder, [&](const std::string& name) {
            add(folder / name, &folder == folders.data() ? nullptr : trial);
        });
    }
    if (places != nullptr && places->project / ".squad" != places->user) {
        scan(places->project / ".squad/plugins", [&](const std::string& name) {
            const Trust trust(*places);
            const std::optional<fs::path> copy = trust.copy_of({".squad/plugins/" + name});
            if (!copy ||
                !trust.copy_of({".squad/plugins" / fs::path(name).replace_extension(".json")})) {
                throw failed("plugin",
                             fmt::format("it is not trusted as it now is. {}", Trust::how));
            }
            add(*copy, trial);
        });
    }
}

std::optional<std::string> Registry::clash(const Row& names, const fs::path& replacing) const {
    for (const std::string& name : names) {
        const auto owner = owners_.find(name);
        // A project's plugin is loaded from a copy, whose path ends as the original's does.
        if (owner != owners_.end() && owner->second->library != replacing &&
            !(replacing.parent_path().parent_path() != user_folder() &&
              owner->second->library.native().ends_with("%/.squad/plugins/" +
                                                        replacing.filename().native()))) {
            return fmt::format("{} belongs to the plugin '{}' at {}", name,
                               owner->second->manifest.name, owner->second->library.string());
        }
    }
    return std::nullopt;
}

std::optional<std::string> Registry::clash(const fs::path& library,
                                           const fs::path& replacing) const {
    return clash(names_taken_by(read_manifest(library)), replacing);
}

void Registry::add(const fs::path& library, Trial trial) {
    Manifest manifest = read_manifest(library);
    if (!is_plain_name(manifest.name)) {
        throw failed("plugin", "its manifest gives no usable name");
    }
    Row names = names_taken_by(manifest);
    if (const std::optional<std::string> reason = clash(names, {})) {
        throw failed("plugin", *reason);
    }
    const InstalledPlugin& plugin = plugins_.emplace_back(std::move(manifest), library, trial);
    for (std::string& name : names) {
        owners_.emplace(std::move(name), &plugin);
    }
    for (const Operation& operation : plugin.manifest.operations) {
        operations_.push_back({&operation, &plugin});
    }
}

const OfferedOperation* Registry::find_operation(std::string_view name) const {
    const auto found = std::ranges::find_if(operations_, [&](const OfferedOperation& offered) {
        return offered.operation->name == name;
    });
    return found == operations_.end() ? nullptr : &*found;
}

}  // namespace squads::loader
