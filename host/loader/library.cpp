#include "loader/library.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <squads/backend.h>
#include <squads/detector.h>
#include <squads/executor.h>
#include <squads/operations.h>
#include <squads/registry.h>
#include <squads/service.h>
#include <squads/tracker.h>
#include <squads/workspace.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <squads/abi.hpp>

namespace squads::loader {
namespace {

std::string text_of(const char* text) {
    return text == nullptr ? "" : text;
}

// The dynamic linker would map such a file, and die of SIGBUS.
bool is_cut_short(const fs::path& path) {
    const Descriptor file = open_file(path, O_RDONLY);
    ElfW(Ehdr) header{};
    return ::read(file.get(), &header, sizeof header) == sizeof header &&
           std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff > fs::file_size(path);
}

// What a table says of itself, or null if the plugin has no such table.
template <class Table, class... Functions>
Json description(const squads_plugin& plugin, const char* id, Functions Table::*... required) {
    const auto* table = static_cast<const Table*>(plugin.find(id));
    if (table == nullptr) {
        return {};
    }
    if (table->describe == nullptr || ((table->*required == nullptr) || ...)) {
        throw failed("plugin", fmt::format("its table {} lacks a function", id));
    }
    return parse_json(abi::receive(table->describe));
}

}  // namespace

void check_abi(std::uint32_t abi) {
    if (abi > SQUADS_ABI) {
        throw failed("plugin", fmt::format("it is too new: it needs ABI {}, and this squads has {}",
                                           abi, SQUADS_ABI));
    }
    if (abi == 0) {
        throw failed("plugin", "it is not a squads plugin");
    }
}

const squads_plugin& load_library(const fs::path& path) {
    namespace dll = boost::dll;
    constexpr const char* entry = "squads_plugin_entry";
    if (is_cut_short(path)) {
        throw failed("plugin", "it cannot be loaded: the file is cut short");
    }
    dll::shared_library library;
    try {
        library.load(path, dll::load_mode::rtld_now | dll::load_mode::rtld_local |
                               static_cast<dll::load_mode::type>(RTLD_NODELETE));
    } catch (const std::system_error& error) {
        // Boost wraps the dynamic linker's message, which is the useful part.
        std::string_view cause = error.what();
        if (const size_t begin = cause.find("dlerror: "); begin != std::string_view::npos) {
            cause = cause.substr(begin + 9, cause.rfind(')') - begin - 9);
        }
        throw failed("plugin", fmt::format("it cannot be loaded: {}", cause));
    }
    if (!library.has(entry)) {
        throw failed("plugin", fmt::format("it is not a squads plugin: it has no {}", entry));
    }
    const squads_plugin* plugin = library.get<const squads_plugin*()>(entry)();
    if (plugin == nullptr) {
        throw failed("plugin", "it failed to start");
    }
    check_abi(plugin->abi);
    if (plugin->name == nullptr || plugin->find == nullptr) {
        throw failed("plugin", "it has no name or no find function");
    }
    return *plugin;
}

Manifest describe(const squads_plugin& plugin) {
    Manifest manifest{plugin.abi, plugin.name, text_of(plugin.kind), text_of(plugin.version),
                      text_of(plugin.description)};
    if (const Json said = description(plugin, SQUADS_OPERATIONS_V1, &squads_operations_v1::invoke);
        !said.is_null()) {
        said.get_to(manifest.operations);
    }
    description(plugin, SQUADS_BACKEND_V1, &squads_backend_v1::start, &squads_backend_v1::feed,
                &squads_backend_v1::finish)
        .get_to(manifest.backend);
    description(plugin, SQUADS_WORKSPACE_V1, &squads_workspace_v1::arrange,
                &squads_workspace_v1::open, &squads_workspace_v1::enter,
                &squads_workspace_v1::finish)
        .get_to(manifest.workspace);
    const auto keep = [&](const char* id, auto... required) {
        if (Json said = description(plugin, id, required...); !said.is_null()) {
            manifest.tables[id] = std::move(said);
        }
    };
    keep(SQUADS_DETECTOR_V1, &squads_detector_v1::describe);
    keep(SQUADS_EXECUTOR_V1, &squads_executor_v1::check, &squads_executor_v1::wrap);
    keep(SQUADS_REGISTRY_V1, &squads_registry_v1::list, &squads_registry_v1::fetch);
    keep(SQUADS_SERVICE_V1, &squads_service_v1::probe);
    keep(SQUADS_TRACKER_V1, &squads_tracker_v1::search, &squads_tracker_v1::fetch,
         &squads_tracker_v1::download, &squads_tracker_v1::create, &squads_tracker_v1::comment,
         &squads_tracker_v1::probe);
    return manifest;
}

}  // namespace squads::loader
