#include "settings.hpp"

#include <fmt/format.h>

#include <squads/inventory.hpp>
#include <squads/support/config.hpp>
#include <squads/support/document.hpp>
#include <squads/support/locked_file.hpp>
#include <squads/support/yaml_edit.hpp>

#include "backends.hpp"

namespace squads::setup {
namespace {

// "claude", or "[claude, codex]" for "claude, openai".
std::string backend_value(const Host& host, const std::string& typed) {
    const auto known = host.get<std::vector<BackendEntry>>("backends.list", {{"configured", true}});
    Row names;
    for (const std::string_view each : split(typed, ',')) {
        const std::string name = fold_case(trim(each));
        const auto found = std::ranges::find_if(known, [&](const BackendEntry& backend) {
            return !backend.info.commands && backend.info.answers_to(backend.name, name);
        });
        if (found == known.end()) {
            throw invalid("unknown_backend", fmt::format("there is no backend '{}'", name),
                          fmt::format("Choose from: {}.",
                                      fmt::join(backend_names(host, {}).data.get<Row>(), ", ")));
        }
        if (!found->installed) {
            host.warn(fmt::format("'{}' is not installed here", found->name));
        }
        names.push_back(is_plain_name(found->name) && found->name.find(':') == std::string::npos
                            ? found->name
                            : to_text(found->name));
    }
    if (names.empty()) {
        throw invalid("usage", "name a backend");
    }
    return names.size() == 1 ? names[0] : fmt::format("[{}]", fmt::join(names, ", "));
}

std::string list_value(const std::string& typed) {
    Row items;
    for (const std::string_view item : split(typed, ',')) {
        if (!trim(item).empty()) {
            items.push_back(to_text(trim(item)));
        }
    }
    return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace

Reply set_config(const Host& host, const SettingRequest& request) {
    if (!request.squad.empty() && (request.user || request.key != "backend")) {
        throw invalid("usage", "--squad sets only a squad's backend, in its SQUAD.md");
    }
    const std::string value = request.key == "backend" ? backend_value(host, request.value)
                              : request.key == "copy"  ? list_value(request.value)
                                                       : to_text(request.value);
    fs::path path =
        (request.user ? host.places().user : host.places().project / ".squad") / "config.yaml";
    if (request.squad.empty()) {
        LockedFile file(path, max_input_bytes);
        file.assign(with_key_set(path, file.text(), request.key, value));
        check_config(Document(path, file.text(), Document::Syntax::Yaml));
        file.commit();
        if (const auto item = request.key == "setup" && !request.user
                                  ? project_setup_command(host.places())
                                  : std::nullopt) {
            Trust(host.places()).grant(*item);
        }
    } else {
        path = host.get<std::string>(
            "squads.set", {{"squad", request.squad}, {"key", request.key}, {"value", value}});
    }
    return {.data = {{"key", request.key}, {"value", request.value}, {"path", path}},
            .view = {view::text(fmt::format("Set {}: {} in {}", request.key, value,
                                            display_path(path, host.places().current)))}};
}

Reply config_to_trust(const Host& host, const Nothing&) {
    std::vector<TrustItem> items;
    for (const auto& item : {project_setup(host.places()), project_setup_command(host.places())}) {
        if (item) {
            items.push_back(*item);
        }
    }
    return {.data = items};
}

}  // namespace squads::setup
