// conformance LIBRARY [CAPTURE...]
//
// Checks a plugin against the ABI's rules. It prints each check's name before it runs it and the
// result after, so if the plugin crashes, the last line says where. `squads plugin check` reads
// that.
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <squads/detector.h>
#include <squads/executor.h>
#include <squads/operations.h>
#include <squads/registry.h>
#include <squads/service.h>
#include <squads/tracker.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <squads/attempt.hpp>
#include <squads/support/files.hpp>

#include <squads/workspace.hpp>

#include "checks.hpp"
#include "fake_host.hpp"

namespace squads::conformance {
namespace {

template <class T>
T read_at(const std::string& file, size_t offset) {
    require(offset + sizeof(T) <= file.size(), "the file is cut short, or is no library");
    T value;
    std::memcpy(&value, file.data() + offset, sizeof value);
    return value;
}

// Anything else that it exported could be mistaken for another plugin's.
void exports_one_symbol(const fs::path& library) {
    const std::string file = read_file(library);
    require(file.starts_with(ELFMAG), "it is no library");
    const auto header = read_at<ElfW(Ehdr)>(file, 0);
    const auto section = [&](size_t number) {
        return read_at<ElfW(Shdr)>(file, header.e_shoff + number * sizeof(ElfW(Shdr)));
    };
    Row exported;
    for (size_t number = 0; number < header.e_shnum; ++number) {
        const ElfW(Shdr) symbols = section(number);
        for (size_t at = 0; symbols.sh_type == SHT_DYNSYM && at < symbols.sh_size;
             at += sizeof(ElfW(Sym))) {
            const auto symbol = read_at<ElfW(Sym)>(file, symbols.sh_offset + at);
            if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) {
                exported.emplace_back(
                    &file.at(section(symbols.sh_link).sh_offset + symbol.st_name));
            }
        }
    }
    require(exported == Row{"squads_plugin_entry"},
            fmt::format("it must export squads_plugin_entry alone, and exports: {}",
                        clip(fmt::to_string(fmt::join(exported, ", ")), 200)));
}

// Every table begins so. Of these, the kit can try no more without a server or a process to look
// at.
struct Describing {
    squads_status (*describe)(const squads_sink* out);
};
constexpr std::array described_tables{SQUADS_DETECTOR_V1, SQUADS_EXECUTOR_V1, SQUADS_REGISTRY_V1,
                                      SQUADS_SERVICE_V1, SQUADS_TRACKER_V1};

const squads_plugin& load(const fs::path& library) {
    void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    require(handle != nullptr, handle == nullptr ? ::dlerror() : "");
    auto* entry =
        reinterpret_cast<const squads_plugin* (*)()>(::dlsym(handle, "squads_plugin_entry"));
    const squads_plugin* plugin = entry == nullptr ? nullptr : entry();
    require(plugin != nullptr, "it has no squads_plugin_entry, or that returned NULL");
    require(plugin->abi >= 1 && plugin->abi <= SQUADS_ABI,
            fmt::format("it is for ABI {}, and this squads has {}", plugin->abi, SQUADS_ABI));
    require(plugin->name != nullptr && plugin->kind != nullptr && plugin->version != nullptr &&
                plugin->description != nullptr && plugin->find != nullptr,
            "a member of its squads_plugin is NULL");
    require(plugin->name == library.stem(),
            fmt::format("it calls itself '{}', which is not its file's name", plugin->name));
    require(plugin->find("squads.unheard-of/1") == nullptr,
            "find() gives a table for an id that it cannot know");
    const auto offers = [&](const char* id) { return plugin->find(id) != nullptr; };
    require(offers(SQUADS_BACKEND_V1) || offers(SQUADS_OPERATIONS_V1) ||
                offers(SQUADS_WORKSPACE_V1) || std::ranges::any_of(described_tables, offers),
            "it offers no table");
    return *plugin;
}

void offers_operations(const squads_operations_v1& table) {
    require(table.describe != nullptr && table.invoke != nullptr, "its table lacks a function");
    require(abi::receive(table.describe) == abi::receive(table.describe),
            "it describes itself differently each time");
    std::set<std::string> names;
    for (const Operation& operation :
         from_text<std::vector<Operation>>(abi::receive(table.describe))) {
        require(!operation.name.empty() && names.insert(operation.name).second,
                "an operation has no name, or another's: " + operation.name);
        require(
            operation.command.empty() || (!operation.summary.empty() && !operation.example.empty()),
            "the command '" + operation.command + "' needs a summary and an example");
    }
    const FakeHost host;
    std::string problem;
    auto keep = [&](std::string_view text) { problem = text; };
    const squads_sink reply = abi::sink(keep);
    require(table.invoke(&host, "no.such.operation", abi::bytes("{}"), &reply) != SQUADS_OK &&
                parse_json_if_any(problem).contains("message"),
            "an operation that it does not have must fail, with a message");
}

template <class Table>
const Table* table_of(const squads_plugin& plugin, const char* id) {
    return static_cast<const Table*>(plugin.find(id));
}

template <class Description, class Table>
bool is_described(const Json& manifest, const char* key, const Table* table) {
    return Json(manifest.value(key, Description())) ==
           Json(table == nullptr ? Description()
                                 : from_text<Description>(abi::receive(table->describe)));
}

void matches_manifest(const fs::path& library, const squads_plugin& plugin) {
    const Json manifest = parse_json(read_file(fs::path(library).replace_extension(".json")));
    require(
        manifest.value("name", "") == plugin.name &&
            manifest.value("version", "") == plugin.version &&
            is_described<std::vector<Operation>>(
                manifest, "operations",
                table_of<squads_operations_v1>(plugin, SQUADS_OPERATIONS_V1)) &&
            is_described<BackendInfo>(manifest, "backend",
                                      table_of<squads_backend_v1>(plugin, SQUADS_BACKEND_V1)) &&
            is_described<WorkspaceInfo>(manifest, "workspace",
                                        table_of<squads_workspace_v1>(plugin, SQUADS_WORKSPACE_V1)),
        "the manifest beside it is from another build");
}

void describes_itself(const Describing& table) {
    require(table.describe != nullptr, "its `describe` is NULL");
    const Json description = parse_json(abi::receive(table.describe));
    require(description.is_object(), "its `describe` writes no JSON object");
    require(description == parse_json(abi::receive(table.describe)),
            "it describes itself differently each time");
}

void offers_workspace(const squads_workspace_v1& table) {
    require(table.describe != nullptr && table.arrange != nullptr && table.open != nullptr &&
                table.enter != nullptr && table.finish != nullptr,
            "only `snapshot` and `release` may be NULL");
    require(!from_text<WorkspaceInfo>(abi::receive(table.describe)).kinds.empty(),
            "it names no kind of workspace");
}

class Examiner {
public:
    // What a plugin prints must not pass for a result.
    Examiner() : results_(::dup(STDOUT_FILENO)) { ::dup2(STDERR_FILENO, STDOUT_FILENO); }

    bool passed = true;

    bool examine(const Check& check) {
        constexpr unsigned patience_seconds = 30;
        write_all(results_, check.name + ": ", "the results");
        ::alarm(patience_seconds);
        std::string result = "ok";
        try {
            check.run();
        } catch (...) {
            result = printable_line(current_error().what());
        }
        write_all(results_, result + "\n", "the results");
        passed &= result == "ok";
        return result == "ok";
    }

private:
    Descriptor results_;
};

bool examine(const fs::path& library, const Row& captures) {
    Examiner examiner;
    const squads_plugin* plugin = nullptr;
    examiner.examine({"exports one symbol", [&] { exports_one_symbol(library); }});
    if (!examiner.examine({"loads", [&] { plugin = &load(library); }})) {
        return false;
    }
    if (const auto* table = table_of<squads_operations_v1>(*plugin, SQUADS_OPERATIONS_V1)) {
        examiner.examine({"offers its operations", [&] { offers_operations(*table); }});
    }
    if (const auto* table = table_of<squads_backend_v1>(*plugin, SQUADS_BACKEND_V1)) {
        for (const Check& check : backend_checks(*table, captures)) {
            examiner.examine(check);
        }
    }
    if (const auto* table = table_of<squads_workspace_v1>(*plugin, SQUADS_WORKSPACE_V1)) {
        examiner.examine({"offers a workspace", [&] { offers_workspace(*table); }});
    }
    for (const char* id : described_tables) {
        if (const auto* table = table_of<Describing>(*plugin, id)) {
            examiner.examine(
                {fmt::format("describes its {}", id), [&] { describes_itself(*table); }});
        }
    }
    examiner.examine({"matches its manifest", [&] { matches_manifest(library, *plugin); }});
    return examiner.passed;
}

}  // namespace
}  // namespace squads::conformance

int main(int argc, char** argv) {
    using namespace squads;
    try {
        conformance::require(argc >= 2, "usage: conformance LIBRARY [CAPTURE...]");
        Row captures;
        for (int at = 2; at < argc; ++at) {
            captures.push_back(read_file(argv[at]));
        }
        return conformance::examine(fs::absolute(argv[1]), captures) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
