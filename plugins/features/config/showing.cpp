#include "showing.hpp"

#include <fmt/format.h>

#include <climits>
#include <set>
#include <squads/squad.hpp>
#include <squads/support/config.hpp>
#include <squads/support/secrets.hpp>

#include "audit.hpp"
#include "editing.hpp"

namespace squads::config {
namespace {

enum class Source { Unset, Default, User, Project, Environment, Squad };
SQUADS_ENUM(Source, "unset", "default", "user", "project", "environment", "squad")

struct Value {
    std::string key;
    Json value;
    Source source = Source::Unset;
    std::string from;  // The file or the variable.
    std::string note;
    SQUADS_FIELDS(key, value, source, from, note)
};

class Values {
public:
    Values(const Places& places, bool users_only)
        : places_(places), secrets_(places), users_only_(users_only) {
        add_layer(config_file(places, true).path, Source::User, "~/.squad/config.yaml");
        if (users_only) {
            return;
        }
        add_layer(places.project / providers_file, Source::Project, providers_file);
        if (const ConfigFile own = config_file(places, false); !own.is_users) {
            add_layer(own.path, Source::Project, ".squad/config.yaml");
        }
    }

    // The schema's keys in its order, with those that only the files have.
    std::vector<KeyPath> keys() const {
        std::set<KeyPath> written;
        for (const Layer& layer : layers_) {
            if (layer.label != providers_file && layer.document.root().is_object()) {
                std::ranges::move(keys_in(layer.document.root()),
                                  std::inserter(written, written.end()));
            }
        }
        std::vector<KeyPath> all;
        for (const Setting& setting : schema()) {
            if (setting.key.find('*') == std::string::npos) {
                written.insert(parse_key(setting.key));
            }
        }
        std::ranges::copy(written, std::back_inserter(all));
        std::ranges::stable_sort(all, std::less(), [](const KeyPath& keys) {
            const Setting* setting = find_setting(keys);
            return setting == nullptr ? std::ssize(schema()) : setting - schema().data();
        });
        return all;
    }

    Value of(const KeyPath& keys) const {
        const Setting* setting = find_setting(keys);
        Value found{.key = key_text(keys)};
        if (setting != nullptr && !setting->fallback.is_null()) {
            found.value = setting->fallback;
            found.source = Source::Default;
        }
        for (const Layer& layer : layers_) {
            apply(layer, keys, setting, found);
        }
        if (setting != nullptr && !users_only_) {
            apply_environment(*setting, found);
        }
        if (secrets_.finds_in(keys, found.value)) {
            found.value = mask_secret("");
            found.note = "a secret";
        }
        return found;
    }

private:
    static constexpr const char* providers_file = ".agents/config/provider.yaml";

    struct Layer {
        Document document;
        Source source;
        std::string label;
    };

    void add_layer(const fs::path& path, Source source, const char* label) {
        if (is_file(path)) {
            Document document = Document::load(path);
            layers_.push_back({std::move(document), source, label});
        }
    }

    void apply(const Layer& layer, KeyPath keys, const Setting* setting, Value& found) const {
        if (layer.label == providers_file) {
            if (found.key != "backend") {
                return;
            }
            keys = {"provider"};
        }
        const Json* written = value_at(layer.document.root(), keys);
        if (written == nullptr || written->is_null()) {
            return;
        }
        Value given{found.key, *written, layer.source, layer.label, "unknown key"};
        if (setting == nullptr) {
            given.note = is_group(keys) ? "not valid" : given.note;
            found = given;
            return;
        }
        try {
            given.value = read_value(*setting, field_at(layer.document, keys));
            given.note.clear();
        } catch (const Error&) {
            given.note = "not valid";
        }
        const bool is_projects = layer.source == Source::Project;
        if (is_projects &&
            (setting->user_only || (setting->user_wins && found.source == Source::User))) {
            found.note = "the project's value is ignored";
        } else if (setting->lowest && found.source == Source::User && found.value < given.value) {
            found.note = "the project's figure is higher";
        } else if (is_projects && given.note.empty() && awaits_trust(keys, *written)) {
            found = given;
            found.note = "not trusted";
        } else if (setting->adds && found.value.is_array() && given.note.empty()) {
            found.value.insert(found.value.end(), given.value.begin(), given.value.end());
            found.source = given.source;
            found.from += " and " + given.from;
        } else {
            found = given;
        }
    }

    bool awaits_trust(const KeyPath& keys, const Json& written) const {
        try {
            if (keys == KeyPath{"setup"}) {
                return !is_trusted(places_, project_setup_command(places_));
            }
            return !is_trusted(places_, project_setup(places_)) &&
                   Trial(places_, with_value("", "", keys, written)).needs_trust();
        } catch (const Error&) {
            return false;  // A value that cannot be read has its own note.
        }
    }

    static void apply_environment(const Setting& setting, Value& found) {
        const auto name = std::ranges::find_if(setting.variables, [](const std::string& each) {
            return !trim(environment(each.c_str())).empty();
        });
        if (name == setting.variables.end()) {
            return;
        }
        found = {found.key, trim(environment(name->c_str())), Source::Environment, *name};
        const bool in_milliseconds = name->ends_with("_MS") && setting.key.ends_with("Sec");
        try {
            const Document document = parse_yaml(*name, to_text(found.value));
            found.value = in_milliseconds ? Json(Field(document).number(0, INT_MAX) / 1000)
                                          : read_value(setting, Field(document));
        } catch (const Error&) {
            found.note = "not valid";
        }
    }

    const Places& places_;
    SecretFinder secrets_;
    bool users_only_;
    std::vector<Layer> layers_;
};

std::string plain(const Json& value) {
    return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : to_yaml(value);
}

Value squads_backend(const Host& host, const ShowRequest& request) {
    require_squad_key(request.key.empty() ? "backend" : request.key, request.user);
    const auto squad =
        host.get<std::vector<SquadSummary>>("squads.all", SquadName{request.squad}).at(0);
    return {"backend", squad.backend, Source::Squad, "the squad " + squad.name};
}

Reply table_of(const std::vector<Value>& values) {
    Block table = view::table({"key", "value", "from"}, {});
    for (const Value& each : values) {
        const std::string from = each.source == Source::Default ? "default" : each.from;
        table.rows.push_back(
            {each.key, plain(each.value),
             each.note.empty() ? from : std::string(trim(from + " (" + each.note + ")"))});
    }
    return {
        .data = {{"settings", values}},
        .view = {values.empty() ? view::text("Nothing is set. With --all, the defaults are shown.")
                                : table}};
}

}  // namespace

Reply show_values(const Host& host, const ShowRequest& request) {
    if (!request.squad.empty()) {
        return table_of({squads_backend(host, request)});
    }
    const KeyPath group = request.key.empty() ? KeyPath() : parse_key(request.key);
    const Values values(host.places(), request.user);
    std::vector<Value> shown;
    for (const KeyPath& keys : values.keys()) {
        if (std::ranges::mismatch(group, keys).in1 != group.end()) {
            continue;
        }
        Value value = values.of(keys);
        if (request.all || !group.empty() || value.source > Source::Default ||
            !value.note.empty()) {
            shown.push_back(std::move(value));
        }
    }
    if (shown.empty() && !is_group(group) && find_setting(group) == nullptr) {
        throw unknown_key(group);
    }
    return table_of(shown);
}

Reply get_value(const Host& host, const ShowRequest& request) {
    const KeyPath keys = parse_key(request.key);
    if (is_group(keys)) {
        return show_values(host, request);
    }
    const Value value = request.squad.empty() ? Values(host.places(), request.user).of(keys)
                                              : squads_backend(host, request);
    const bool is_unset = value.source == Source::Unset;
    if (is_unset && find_setting(keys) == nullptr) {
        throw unknown_key(keys);
    }
    if (!value.note.empty()) {
        host.warn(fmt::format("{}: {}", value.key, value.note));
    }
    return {.data = value,
            .view = is_unset ? View() : View{view::text(plain(value.value))},
            .failed = is_unset};
}

Reply describe_schema(const Host& host, const ShowRequest& request) {
    const Values values(host.places(), request.user);
    std::vector<Value> all;
    for (const KeyPath& keys : values.keys()) {
        all.push_back(values.of(keys));
    }
    return {.data = {{"schema", schema()}, {"settings", all}}};
}

Reply key_names(const Host&, const Nothing&) {
    Row names;
    for (const Setting& setting : schema()) {
        if (setting.key.find('*') == std::string::npos) {
            names.push_back(setting.key);
        }
    }
    return {.data = names};
}

}  // namespace squads::config
