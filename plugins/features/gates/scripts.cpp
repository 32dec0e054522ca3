#include "scripts.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace squads::gates {
namespace {

std::optional<fs::path> script_in(const fs::path& folder, std::string_view event) {
    for (const std::string_view ending : {"", ".sh", ".js", ".mjs"}) {
        fs::path path = folder / fmt::format("on_{}{}", event, ending);
        if (is_file(path) && (!ending.empty() || ::access(path.c_str(), X_OK) == 0)) {
            return path;
        }
    }
    return std::nullopt;
}

// Its path from the project, if the file or what it links to is where agents work.
std::optional<fs::path> place_in_project(const fs::path& path, const Places& places) {
    for (const fs::path& form : {path, fs::canonical(path)}) {
        for (const fs::path& root : {places.workspace, places.project}) {
            fs::path inner = form.lexically_relative(root);
            if (root / ".squad" != places.user && !inner.empty() && *inner.begin() != "..") {
                return inner;
            }
        }
    }
    return std::nullopt;
}

std::optional<TrustItem> trust_for(const Script& script, const Choices& choices,
                                   const Places& places) {
    const std::optional<fs::path> inner = place_in_project(script.path, places);
    if (!inner && !choices.folder.by_project) {
        return std::nullopt;
    }
    // The copy keeps the script's own name, whose ending says what runs it.
    const fs::path folder = inner ? inner->parent_path() : ".squad/config.yaml (hooks)";
    TrustItem item{folder / script.path.filename(),
                   fmt::format("a quality hook, which teams run on {}", script.event)};
    if (places.project / item.name != script.path) {
        item.summary += ": " + script.path.string();
        item.content = read_file(script.path, max_input_bytes);
        require_utf8(*item.content, script.path);
    }
    return item;
}

}  // namespace

std::vector<fs::path> hook_folders(const Choices& choices, const Places& places) {
    if (!choices.folder.path.empty()) {
        return {choices.folder.path};
    }
    const fs::path home = places.user.parent_path();
    return {places.project / ".squad/hooks", places.user / "hooks",
            home / ".indusagi/agent/teams/_hooks", home / ".pi/agent/teams/_hooks"};
}

std::vector<Script> find_scripts(const Choices& choices, const Places& places) {
    std::vector<Script> scripts;
    for (const fs::path& folder : hook_folders(choices, places)) {
        for (const std::string_view event : enum_names(Event{})) {
            if (const std::optional<fs::path> path = script_in(folder, event)) {
                Script& script = scripts.emplace_back(Script{std::string(event), *path});
                script.trust = trust_for(script, choices, places);
            }
        }
        if (!scripts.empty()) {
            break;
        }
    }
    return scripts;
}

fs::path runnable_file(const Script& script, const Places& places) {
    if (!script.trust) {
        return script.path;
    }
    const std::optional<fs::path> copy = Trust(places).copy_of(*script.trust);
    if (!copy) {
        throw invalid("untrusted",
                      fmt::format("the quality hook {} is not trusted as it now is",
                                  display_path(script.path, places.current)),
                      Trust::how);
    }
    fs::permissions(*copy, fs::perms::owner_exec, fs::perm_options::add);
    return *copy;
}

Row command_for(const fs::path& script) {
    if (!script.has_extension()) {
        return {script.string()};
    }
    return {script.extension() == ".sh" ? "bash" : "node", script.string()};
}

}  // namespace squads::gates
