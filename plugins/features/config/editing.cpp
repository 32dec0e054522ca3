#include "editing.hpp"

#include <fmt/format.h>

#include <squads/dispatch.hpp>
#include <squads/inventory.hpp>
#include <squads/support/config.hpp>
#include <squads/support/locked_file.hpp>
#include <squads/support/secret_sources.hpp>

#include "audit.hpp"
#include "showing.hpp"

namespace squads::config {
namespace {

std::string revision_of(std::string_view bytes) {
    return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

// "claude", or ["claude", "codex"] for "claude, openai".
Json backends_named(const Host& host, const Json& value) {
    const auto known = host.get<std::vector<BackendEntry>>("backends.list", {{"configured", true}});
    Row names;
    for (const std::string& typed :
         value.is_array() ? value.get<Row>() : Row{value.get<std::string>()}) {
        const std::string name = fold_case(typed);
        const auto found = std::ranges::find_if(known, [&](const BackendEntry& backend) {
            return !backend.info.commands && backend.info.answers_to(backend.name, name);
        });
        if (found == known.end()) {
            const Row choices = host.get<Row>("setup.backend_names");
            throw invalid("unknown_backend", fmt::format("there is no backend '{}'", name),
                          fmt::format("Choose from: {}.", fmt::join(choices, ", ")));
        }
        if (!found->installed) {
            host.warn(fmt::format("'{}' is not installed here", found->name));
        }
        names.push_back(found->name);
    }
    if (names.empty()) {
        throw invalid("usage", "name a backend");
    }
    return names.size() == 1 ? Json(names[0]) : Json(names);
}

Json executor_named(const Host& host, const Setting& setting, const Json& value) {
    std::string name = fold_case(trim(value.get<std::string>()));
    Row names = setting.key == "executor" ? Row{local_executor, any_sandbox} : Row();
    if (std::ranges::count(names, name) == 0) {
        for (const auto& entry : host.get<std::vector<ExecutorEntry>>("executors.list")) {
            names.push_back(entry.kind.name);
        }
    }
    if (std::ranges::count(names, name) == 0) {
        throw invalid("unknown_executor", fmt::format("there is no executor '{}'", name),
                      suggest(name, names));
    }
    return name;
}

// The value as it is to be written. Its errors name no line, since it is on none yet.
Json checked_value(const Host& host, const KeyPath& keys, const EditRequest& request) {
    if (SecretFinder(host.places()).finds_in(keys, request.value)) {
        throw invalid(secret_code, "that is a secret, and config.yaml is no place for one",
                      SecretFinder::advice);
    }
    const Setting* setting = find_setting(keys);
    if (setting == nullptr) {
        throw unknown_key(keys);
    }
    if (request.value.is_null()) {
        throw invalid("usage", fmt::format("'{}' needs a value", request.key),
                      setting->choices.empty()
                          ? setting->help + "."
                          : fmt::format("Choose from: {}.", fmt::join(setting->choices, ", ")));
    }
    if (setting->user_only && !config_file(host.places(), request.user).is_users) {
        throw invalid("user_only", fmt::format("'{}' is ignored in a project's file", request.key),
                      "Add --user.");
    }
    Json value = request.value.is_string() ? from_typed(*setting, request.value) : request.value;
    try {
        const Document alone = parse_yaml("", to_text(Json::object({{request.key, value}})));
        value = read_value(*setting, Field(alone)[request.key]);
    } catch (const Error& error) {
        const std::string message = error.what();
        throw invalid(error.problem().code, message.substr(message.find(": ") + 2),
                      error.problem().hint);
    }
    if (setting->open && std::ranges::count(setting->choices, value.get<std::string>()) == 0) {
        host.warn(fmt::format("{} needs a plugin; built in are {}", to_text(value),
                              fmt::join(setting->choices, ", ")));
    }
    return setting->type == Type::Backends   ? backends_named(host, value)
           : setting->type == Type::Executor ? executor_named(host, *setting, value)
                                             : value;
}

// Holds the file's lock. What the user changes is trusted, but never the lines around it.
class Edit {
public:
    Edit(const Host& host, bool users, const std::string& revision)
        : host_(host),
          file_(file_to_edit(host.places(), users)),
          locked_(file_.path, max_input_bytes) {
        if (!revision.empty() && revision != revision_of(text())) {
            throw invalid("conflict", file_.path.string() + " has changed since it was read",
                          "Read it again, and repeat the change.");
        }
    }

    const std::string& text() const { return locked_.text(); }

    // `keys` are empty if the whole text is new.
    void commit(const std::string& edited, const KeyPath& keys) {
        const Places& places = host_.places();
        const bool rest_is_trusted = !file_.is_users && is_rest_trusted(keys);
        const bool sets_setup = keys.empty() && changes_setup(edited);
        locked_.assign(edited);
        locked_.commit();
        if (file_.is_users) {
            return;
        }
        try {
            const std::optional<TrustItem> item = project_setup(places);
            if (item && rest_is_trusted) {
                Trust(places).grant(*item);
            } else if (!is_trusted(places, item)) {
                host_.warn(fmt::format("other lines of .squad/config.yaml are not trusted. {}",
                                       Trust::how));
            }
            trust_key(sets_setup ? KeyPath{"setup"} : keys);
        } catch (const Error& error) {
            host_.warn(error.what());
        }
    }

private:
    // A key that is trusted apart from the rest has an item of its own name.
    void trust_key(const KeyPath& keys) const {
        const std::string name = fmt::format(".squad/config.yaml ({})", key_text(keys));
        for (const Reply& reply : host_.gather(trust_topic)) {
            for (const TrustItem& item : reply.data.get<std::vector<TrustItem>>()) {
                if (item.name == name) {
                    Trust(host_.places()).grant(item);
                }
            }
        }
    }

    bool is_rest_trusted(const KeyPath& keys) const {
        const Places& places = host_.places();
        try {
            return (!keys.empty() &&
                    !Trial(places, without_key(file_.path, text(), keys)).needs_trust()) ||
                   is_trusted(places, project_setup(places));
        } catch (const Error&) {
            return false;
        }
    }

    bool changes_setup(const std::string& edited) const {
        const auto command_in = [&](const std::string& bytes) {
            const Document document = parse_yaml(file_.path, bytes);
            const Field setup = Field(document)["setup"];
            return setup ? one_line(setup.text()) : "";
        };
        try {
            return command_in(text()) != command_in(edited);
        } catch (const Error&) {
            return false;
        }
    }

    const Host& host_;
    ConfigFile file_;
    LockedFile locked_;
};

void warn_if_overridden(const Host& host, const std::string& key, const Json& value) {
    try {
        const Json now = show_values(host, {.key = key}).data.at("settings").at(0);
        if (now.at("value") != value && !find_setting(parse_key(key))->adds) {
            host.warn(fmt::format("{} overrides it with {}", now.at("from").get<std::string>(),
                                  to_yaml(now.at("value"))));
        }
    } catch (const Error& error) {
        host.warn(error.what());
    }
}

fs::path set_in_squad(const Host& host, const EditRequest& request, const std::string& yaml) {
    return host.get<std::string>("squads.set",
                                 {{"squad", request.squad}, {"key", request.key}, {"value", yaml}});
}

}  // namespace

Reply set_value(const Host& host, const EditRequest& request) {
    const KeyPath keys = parse_key(request.key);
    if (!request.squad.empty()) {
        require_squad_key(request.key, request.user);
    }
    const Json value = checked_value(host, keys, request);
    fs::path path = config_file(host.places(), request.user).path;
    const auto with_it = [&](const std::string& text) {
        std::string edited = with_value(path, text, keys, value);
        Trial(host.places(), edited).require_readable(host, path);
        return edited;
    };
    std::string revision;
    if (request.dry_run) {
        file_to_edit(host.places(), request.user);
        with_it(read_file_if_present(path, max_input_bytes).value_or(""));
    } else if (!request.squad.empty()) {
        path = set_in_squad(host, request, to_yaml(value));
    } else {
        Edit edit(host, request.user, request.revision);
        edit.commit(with_it(edit.text()), keys);
        revision = revision_of(edit.text());
        warn_if_overridden(host, key_text(keys), value);
    }
    return {
        .data = {{"key", request.key}, {"value", value}, {"path", path}, {"revision", revision}},
        .view = {view::text(fmt::format("{} {}: {} in {}", request.dry_run ? "Would set" : "Set",
                                        request.key, to_yaml(value),
                                        display_path(path, host.places().current)))}};
}

Reply unset_value(const Host& host, const EditRequest& request) {
    const KeyPath keys = parse_key(request.key);
    fs::path path = config_file(host.places(), request.user).path;
    bool removed = false;
    std::string revision = request.revision;
    if (!request.squad.empty()) {
        require_squad_key(request.key, request.user);
        path = set_in_squad(host, request, "");
        removed = true;
    } else if (is_file(path)) {
        Edit edit(host, request.user, request.revision);
        const std::string edited = without_key(path, edit.text(), keys);
        removed = edited != edit.text();
        if (removed) {
            edit.commit(edited, keys);
        }
        revision = revision_of(edit.text());
    }
    if (!removed && !is_group(keys) && find_setting(keys) == nullptr) {
        throw unknown_key(keys);
    }
    const std::string shown = display_path(path, host.places().current);
    return {.data = {{"key", request.key},
                     {"removed", removed},
                     {"path", path},
                     {"revision", revision}},
            .view = {view::text(removed ? fmt::format("Removed {} from {}", request.key, shown)
                                        : fmt::format("{} is not set in {}", request.key, shown))}};
}

Reply read_text(const Host& host, const TextRequest& request) {
    const ConfigFile file = file_to_edit(host.places(), request.user);
    const std::string text = read_file_if_present(file.path, max_input_bytes).value_or("");
    require_utf8(text, file.path);
    const SecretFinder secrets(host.places());
    std::vector<Problem> problems;
    try {
        for (const Finding& finding : audit(file, parse_yaml(file.path, text), secrets)) {
            problems.push_back(finding.problem);
        }
    } catch (const Error& error) {
        if (SecretFinder::has_secret_key(text)) {
            throw invalid(secret_code, error.problem().message + ", and it may hold a secret",
                          "Mend the file in an editor.");
        }
        problems.push_back(error.problem());
    }
    if (const auto found = std::ranges::find(problems, secret_code, &Problem::code);
        found != problems.end()) {
        throw Error(SQUADS_INVALID, *found);
    }
    if (secrets.finds_in(text)) {
        throw invalid(secret_code, file.path.string() + " holds a secret", SecretFinder::advice);
    }
    return {.data = {{"path", file.path},
                     {"text", text},
                     {"revision", revision_of(text)},
                     {"problems", problems}}};
}

Reply save_text(const Host& host, const TextRequest& request) {
    if (!request.text || request.revision.empty()) {
        throw invalid("usage", "a save needs the text, and the revision that was read");
    }
    const std::string& text = *request.text;
    const ConfigFile file = config_file(host.places(), request.user);
    const SecretFinder secrets(host.places());
    const Document document = parse_yaml(file.path, text);
    std::vector<Problem> problems;
    for (const Finding& finding : audit(file, document, secrets)) {
        if (finding.health == doctor::Health::Error) {
            throw Error(SQUADS_INVALID, finding.problem);
        }
        problems.push_back(finding.problem);
    }
    if (secrets.finds_in(text)) {
        throw invalid(secret_code, "a comment holds a secret", SecretFinder::advice);
    }
    Trial(host.places(), text).require_readable(host, file.path);
    Edit(host, request.user, request.revision).commit(text, {});
    return {.data = {{"path", file.path}, {"revision", revision_of(text)}, {"problems", problems}}};
}

Reply items_to_trust(const Host& host, const Nothing&) {
    std::vector<TrustItem> items;
    for (const auto& item : {project_setup(host.places()), project_setup_command(host.places())}) {
        if (item) {
            items.push_back(*item);
        }
    }
    return {.data = items};
}

bool is_trusted(const Places& places, const std::optional<TrustItem>& item) {
    return !item || Trust(places).copy_of(*item);
}

void require_squad_key(const std::string& key, bool user) {
    if (user || key != "backend") {
        throw invalid("usage", "--squad is only for a squad's backend, in its SQUAD.md");
    }
}

}  // namespace squads::config
