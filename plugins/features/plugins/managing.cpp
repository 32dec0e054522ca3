#include <fmt/format.h>

#include <squads/support/trust.hpp>

#include "commands.hpp"

namespace squads::plugins {
namespace {

fs::path manifest_of(fs::path library) {
    return library.replace_extension(".json");
}

fs::path own_plugins(const Places& places, bool of_project) {
    return (of_project ? places.project / ".squad" : places.user) / "plugins";
}

}  // namespace

std::vector<PluginEntry> installed(const Host& host) {
    return host.get<Inventory>("plugins.inventory", {{"untried", true}}).plugins;
}

PluginEntry installed(const Host& host, const std::string& name) {
    const auto inventory = host.get<Inventory>("plugins.inventory", {{"untried", true}});
    if (const auto found = std::ranges::find(inventory.plugins, name, &PluginEntry::name);
        found != inventory.plugins.end()) {
        return *found;
    }
    for (const SkippedPlugin& skipped : inventory.skipped) {
        if (fs::path(skipped.path).stem() == name) {
            throw invalid("plugin",
                          fmt::format("skipped the plugin {}: {}", skipped.path, skipped.reason));
        }
    }
    throw invalid("unknown_plugin", fmt::format("there is no plugin '{}'", name),
                  suggest(name, names(host, {}).data.get<Row>()));
}

Reply names(const Host& host, const Nothing&) {
    Row found;
    for (const PluginEntry& plugin : installed(host)) {
        found.push_back(plugin.name);
    }
    return {.data = found};
}

Reply list(const Host& host, const Nothing&) {
    const auto inventory = host.get<Inventory>("plugins.inventory");
    std::vector<Row> rows;
    for (const PluginEntry& plugin : inventory.plugins) {
        rows.push_back({plugin.name, plugin.kind, plugin.version, plugin.description});
    }
    for (const SkippedPlugin& skipped : inventory.skipped) {
        host.warn(fmt::format("skipped the plugin {}: {}", skipped.path, skipped.reason));
    }
    return {.data = inventory,
            .view = {view::table({"plugin", "kind", "version", ""}, std::move(rows))}};
}

Reply info(const Host& host, const PluginRequest& request) {
    const PluginEntry plugin = installed(host, request.plugin);
    Reply reply{
        .data = parse_json(read_file(manifest_of(plugin.path))),
        .view = {view::heading(fmt::format("{} {} ({})", plugin.name, plugin.version, plugin.kind)),
                 view::text(plugin.description), view::note(plugin.path)}};
    reply.data["path"] = plugin.path;
    std::vector<Row> rows;
    for (const Operation& operation : reply.data.value("operations", std::vector<Operation>())) {
        rows.push_back({operation.name, operation.command, operation.summary});
    }
    if (!rows.empty()) {
        reply.view.insert(reply.view.end(),
                          {view::heading("Operations"),
                           view::table({"name", "command", ""}, std::exchange(rows, {}))});
    }
    const Json backend = reply.data.value("backend", Json::object());
    for (const auto& [key, value] : backend.items()) {
        const std::string shown = value.is_string() ? value.get<std::string>() : to_text(value);
        if (!value.empty() && !shown.empty() && value != false) {
            rows.push_back({key, shown});
        }
    }
    if (!rows.empty()) {
        reply.view.insert(reply.view.end(),
                          {view::heading("Backend"), view::table({}, std::move(rows))});
    }
    return reply;
}

Reply install(const Host& host, const PluginRequest& request) {
    const std::vector<fs::path> libraries =
        libraries_at(host, request.plugin.find('/') == std::string::npos ? "./" + request.plugin
                                                                         : request.plugin);
    const fs::path folder = own_plugins(host.places(), request.project);
    for (const fs::path& library : libraries) {
        if (Reply checked = check(host, {library}); checked.failed) {
            checked.view.push_back(view::text("\nNothing was installed."));
            return checked;
        }
        const Json clash = host.call("plugins.clash", {{"library", library},
                                                       {"replacing", folder / library.filename()}})
                               .data;
        if (!clash.is_null()) {
            throw invalid("exists", fmt::format("{} cannot be installed: {}", library.string(),
                                                clash.get<std::string>()));
        }
    }
    make_folders(folder);
    Reply reply{.data = {{"installed", Json::array()}}};
    for (const fs::path& library : libraries) {
        for (const fs::path& file : {manifest_of(library), library}) {
            replace_file(folder / file.filename(), read_file(file));
            if (request.project) {
                Trust(host.places()).grant({".squad/plugins" / file.filename()});
            }
        }
        reply.data["installed"].push_back(folder / library.filename());
        reply.view.push_back(view::text("Installed " + (folder / library.filename()).string()));
    }
    return reply;
}

Reply remove(const Host& host, const PluginRequest& request) {
    for (const bool of_project : {false, true}) {
        const fs::path library = own_plugins(host.places(), of_project) / (request.plugin + ".so");
        if (is_plain_name(request.plugin) && (of_project || !request.project) &&
            fs::remove(library)) {
            fs::remove(manifest_of(library));
            return {.data = {{"removed", library}},
                    .view = {view::text("Removed " + library.string())}};
        }
    }
    throw invalid("usage",
                  fmt::format("{} was not installed by `squads plugin install`, and is left alone",
                              installed(host, request.plugin).path));
}

}  // namespace squads::plugins
