#include "loader/library.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <squads/backend.h>
#include <squads/operations.h>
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
    if (const auto* table =
            static_cast<const squads_operations_v1*>(plugin.find(SQUADS_OPERATIONS_V1))) {
        if (table->describe == nullptr || table->invoke == nullptr) {
            throw failed("plugin", "its operations table lacks a function");
        }
        manifest.operations = from_text<std::vector<Operation>>(abi::receive(table->describe));
    }
    if (const auto* table = static_cast<const squads_backend_v1*>(plugin.find(SQUADS_BACKEND_V1))) {
        if (table->describe == nullptr || table->start == nullptr || table->feed == nullptr ||
            table->finish == nullptr) {
            throw failed("plugin", "its backend table lacks a function");
        }
        manifest.backend = from_text<BackendInfo>(abi::receive(table->describe));
    }
    if (const auto* table =
            static_cast<const squads_workspace_v1*>(plugin.find(SQUADS_WORKSPACE_V1))) {
        if (table->describe == nullptr || table->arrange == nullptr || table->open == nullptr ||
            table->enter == nullptr || table->finish == nullptr) {
            throw failed("plugin", "its workspace table lacks a function");
        }
        manifest.workspace = from_text<WorkspaceInfo>(abi::receive(table->describe));
    }
    return manifest;
}

}  // namespace squads::loader
