#include "runner/backends.hpp"

#include <fmt/format.h>

#include <squads/support/landlock.hpp>
#include <squads/support/text.hpp>

namespace squads::runner {
namespace {

const Row tiers{"haiku", "sonnet", "opus"};

Backend configured(Backend backend, const BackendConfig& config) {
    backend.config = config;
    for (const auto& [tier, model] : config.models) {
        backend.info.tiers[tier] = model;
    }
    backend.info.paid = config.paid.value_or(backend.info.paid);
    if (!config.argv.empty()) {
        backend.info.program = config.argv.front();
        backend.info.aliases.clear();
    }
    return backend;
}

Setup gather_setup(const loader::Session& session, const SetupRequest& request) {
    Setup setup;
    const auto append = [](auto& all, const auto& more) {
        all.insert(all.end(), more.begin(), more.end());
    };
    for (const Reply& reply : Host(&session).gather(setup_topic, request)) {
        auto part = reply.data.get<Setup>();
        for (const auto& [name, config] : part.backends) {
            setup.backends[name] = overlaid(config, setup.backends[name]);
        }
        setup.environment.merge(part.environment);
        append(setup.writable, part.writable);
        append(setup.caches, part.caches);
        append(setup.withheld, part.withheld);
        setup.executor = setup.executor.empty() ? part.executor : setup.executor;
        setup.sandbox = overlaid(part.sandbox, setup.sandbox);
    }
    return setup;
}

bool is_providers(const Backend& backend, const std::string& model) {
    return std::ranges::any_of(backend.info.model_prefixes, [&](const std::string& prefix) {
        return model.starts_with(prefix);
    });
}

Row models_of(const Backend& backend) {
    Row models = tiers;
    models.insert(models.end(), backend.info.models.begin(), backend.info.models.end());
    return models;
}

}  // namespace

bool Backend::is_installed() const {
    const auto is_set = [this](const std::string& key) {
        const auto changed = environment.find(key);
        return changed != environment.end() ? changed->second.has_value()
                                            : !squads::environment(key.c_str()).empty();
    };
    if (!info.keys.empty() && std::ranges::none_of(info.keys, is_set)) {
        return false;
    }
    return info.program.empty() ||
           (info.program.starts_with('/') ? is_file(info.program)
                                          : find_program(info.program).has_value());
}

bool Backend::is_confined_at(Permissions permissions, bool sandboxed) const {
    return permissions != Permissions::Full &&
           (sandboxed || info.confinement != Confinement::Own) && keeper::can_confine();
}

std::string Backend::obstacle_to(Permissions permissions, bool sandboxed) const {
    if (std::ranges::count(info.permissions, permissions) == 0) {
        return "it has no way to";
    }
    const bool lacking = !sandboxed && info.confinement == Confinement::Required &&
                         permissions != Permissions::Full && !keeper::can_confine();
    return lacking ? "it needs Landlock for that, which this kernel does not offer (Linux 5.19 and "
                     "later can)"
                   : "";
}

Row Backends::writable() const {
    Row folders(setup.writable.begin(), setup.writable.end());
    folders.insert(folders.end(), setup.caches.begin(), setup.caches.end());
    return folders;
}

Backends Backends::find(const loader::Session& session,
                        const std::optional<SetupRequest>& request) {
    Backends found{.setup = request ? gather_setup(session, *request) : Setup()};
    Setup& setup = found.setup;
    std::vector<Backend> drivers;
    for (const loader::InstalledPlugin& plugin : session.registry().plugins()) {
        if (const std::optional<BackendInfo>& info = plugin.manifest.backend) {
            const BackendConfig& config = setup.backends[plugin.manifest.name];
            const Backend backend{plugin.manifest.name, &plugin, *info};
            if (info->takes_program) {
                drivers.push_back(backend);
            } else if (config.plugin.empty()) {
                found.all.push_back(configured(backend, config));
            }
        }
    }
    std::ranges::stable_sort(found.all, std::greater(),
                             [](const Backend& backend) { return backend.info.rank; });
    for (const auto& [name, config] : setup.backends) {
        const auto driver = std::ranges::find(drivers, config.plugin, &Backend::name);
        if (driver != drivers.end()) {
            found.all.push_back(configured({name, driver->plugin, driver->info}, config));
        } else if (!config.plugin.empty()) {
            session.warn(
                fmt::format("the backend '{}' in config has the key '{}', but no plugin of that "
                            "name runs programs",
                            name, config.plugin));
        }
    }
    for (Backend& backend : found.all) {
        backend.environment = setup.environment[backend.name];
    }
    return found;
}

std::string Backends::model_on(const Backend& backend, const std::string& wanted) const {
    const BackendInfo& info = backend.info;
    std::string model = wanted;
    const auto serves_it = [&](const Backend& other) { return is_providers(other, wanted); };
    if (model.empty() || (!info.model_prefixes.empty() && !serves_it(backend) &&
                          std::ranges::any_of(all, serves_it))) {
        const auto named = std::ranges::find_if(
            tiers, [&](const std::string& tier) { return wanted.find(tier) != std::string::npos; });
        model = named == tiers.end() ? "sonnet" : *named;
    }
    if (const auto own = info.tiers.find(model); own != info.tiers.end()) {
        return own->second;
    }
    // Any other name may be newer than we are, so only the assistant can refuse it.
    const Row known = models_of(backend);
    const bool is_word =
        std::ranges::all_of(model, [](unsigned char letter) { return std::isalpha(letter) != 0; });
    if (is_word && !info.models.empty() && std::ranges::count(known, model) == 0) {
        throw invalid("unknown_model",
                      fmt::format("the backend '{}' has no model '{}'", backend.name, model),
                      model_choices(backend));
    }
    return model;
}

std::string model_choices(const Backend& backend) {
    return fmt::format(
        "Choose another with --model: {}, or any other that the assistant knows by its full name.",
        fmt::join(models_of(backend), ", "));
}

}  // namespace squads::runner
