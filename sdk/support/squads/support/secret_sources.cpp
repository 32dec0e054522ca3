#include <fmt/format.h>

#include <cstdio>
#include <squads/support/secret_shapes.hpp>
#include <squads/support/secret_sources.hpp>

namespace squads {
namespace {

std::string text_at(const Json& root, const KeyPath& keys) {
    const Json* value = value_at(root, keys);
    return value != nullptr && value->is_string()
               ? std::string(trim(value->get_ref<const std::string&>()))
               : "";
}

Json config_in(const fs::path& folder) {
    const fs::path path = folder / "config.yaml";
    return is_file(path) ? Document::load(path).root() : Json();
}

std::string variable(const std::string& name) {
    return std::string(trim(environment(name.c_str())));
}

std::string as_url(const std::string& address) {
    return address.empty() || address.find("://") != std::string::npos ? address
                                                                       : "https://" + address;
}

std::string address_in_users_config(const Places& places, const Service& service) {
    if (service.kind == ServiceKind::Registry) {
        return users_text(places, {"registry", "index"});
    }
    const Json config = service.kind == ServiceKind::Tracker ? config_in(places.user) : Json();
    if (fold_case(text_at(config, {"tracker", "type"})) != service.name) {
        return {};
    }
    const std::string host = text_at(config, {"tracker", "host"});
    // squad-kit keeps a Jira site as the workspace.
    return host.empty() && service.name == "jira" ? text_at(config, {"tracker", "workspace"})
                                                  : host;
}

std::string choice_in(const fs::path& folder, const SharedKey& key) {
    const std::string name = fold_case(text_at(config_in(folder), key.choice));
    return name == "none" ? "" : name;
}

std::string shared_variable(const Places& places, const Service& service) {
    const auto key = std::ranges::find(shared_keys(), service.kind, &SharedKey::kind);
    return key != shared_keys().end() && owner_of(places, *key) == service.name ? key->variable
                                                                                : "";
}

bool is_in_repository(fs::path folder) {
    for (std::error_code unused; !fs::exists(folder / ".git", unused);
         folder = folder.parent_path()) {
        if (folder == folder.parent_path()) {
            return false;
        }
    }
    return true;
}

class SecretsReader {
public:
    SecretsReader(const Places& places, const SecretsFile& file, std::string_view bytes)
        : places_(places), file_(file), document_(parse(file.path, bytes)) {}

    std::vector<StoredCredential> read() {
        if (file_.is_users) {
            read_own_keys();
        }
        for (const Service& service : known_services()) {
            const KeyPath& key = service.old_key;
            if (key.size() == 3) {
                read_entry(service, {key[0], key[1]}, key[2],
                           text_at(document_.root(), {key[0], key[1], "host"}));
            } else if (!key.empty() && map_at({key[0]}).contains(key[1])) {
                add(service, {{.secret = text_of(*value_at(document_.root(), key))}, key}, "");
            }
        }
        return std::move(found_);
    }

private:
    void read_own_keys() {
        for (const auto& [service, origins] : map_at({"credentials"}).items()) {
            for (const auto& [origin, entry] : map_at({"credentials", service}).items()) {
                read_entry(service_named(service), {"credentials", service, origin}, "secret",
                           origin);
            }
        }
    }

    // The parser's own words can quote the file.
    static Document parse(const fs::path& path, std::string_view bytes) {
        try {
            return parse_yaml(path, bytes);
        } catch (const Error& error) {
            const std::string_view what = error.what();
            throw invalid("syntax",
                          fmt::format("{}: this is not valid YAML in UTF-8",
                                      what.substr(0, what.find(": ", path.string().size()))),
                          "Mend that line, or move the file away and store the secrets again.");
        }
    }

    Error misshapen(const Json& value, std::string_view expected) const {
        return invalid(
            "wrong_type", fmt::format("{}: {} is expected here", document_.locate(value), expected),
            "Mend that line, or remove it and store the secret with `squads secrets set`.");
    }

    const Json& map_at(const KeyPath& keys) const {
        static const Json none = Json::object();
        const Json* value = &document_.root();
        for (size_t depth = 0; value != nullptr && !value->is_null(); ++depth) {
            if (!value->is_object()) {
                throw misshapen(*value, "a map of keys and values");
            }
            if (depth == keys.size()) {
                return *value;
            }
            value = value_at(*value, {keys[depth]});
        }
        return none;
    }

    std::string text_of(const Json& value) const {
        if (value.is_structured()) {
            throw misshapen(value, "text");
        }
        return value.is_boolean() ? to_text(value) : text_at(value, {});
    }

    void read_entry(const Service& service, const KeyPath& key, std::string_view secret_name,
                    const std::string& address) {
        StoredCredential stored{{}, key};
        for (const auto& [name, value] : map_at(key).items()) {
            if (name == secret_name) {
                stored.secret = text_of(value);
            } else if (name == "user" || name == "email") {
                stored.user = text_of(value);
            } else if (name != "host") {
                stored.details[name] = text_of(value);
            }
        }
        add(service, std::move(stored), address);
    }

    void add(const Service& service, StoredCredential stored, const std::string& address) {
        if (stored.secret.empty()) {
            return;
        }
        const std::string url = address.empty() ? named_address(places_, service) : as_url(address);
        stored.service = service.name;
        stored.source = file_.label;
        stored.origin = origin_for(service, url);
        if (!address.empty() && url.find('/', url.find("://") + 3) < url.size() - 1) {
            stored.details.try_emplace("address", url);
        }
        found_.push_back(std::move(stored));
    }

    const Places& places_;
    const SecretsFile& file_;
    Document document_;
    std::vector<StoredCredential> found_;
};

}  // namespace

const std::vector<Service>& known_services() {
    static const auto services = from_text<std::vector<Service>>(
#include "services.json.inc"
    );
    return services;
}

Service service_named(std::string_view name) {
    const auto found = std::ranges::find(known_services(), name, &Service::name);
    if (found != known_services().end()) {
        return *found;
    }
    std::string prefix = "SQUADS_";
    for (const unsigned char letter : name) {
        prefix += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
    }
    return {.name = std::string(name),
            .variables = {prefix + "_TOKEN"},
            .host_variables = {prefix + "_HOST"},
            .user_variable = prefix + "_USER"};
}

std::string named_address(const Places& places, const Service& service) {
    std::string address;
    for (const std::string& name : service.host_variables) {
        address = address.empty() ? variable(name) : address;
    }
    address = address.empty() ? address_in_users_config(places, service) : address;
    // A registry's index may be a file, which is no server.
    if (service.kind == ServiceKind::Registry) {
        return starts_with_folded(address, "http") && address.find("://") != std::string::npos
                   ? address
                   : "";
    }
    return address.empty() ? service.server : as_url(address);
}

std::string origin_for(const Service& service, std::string_view address) {
    std::string origin = origin_of_address(address);
    constexpr std::string_view api = "https://api.";
    if (service.name == "github" && origin.starts_with(api) &&
        (origin == "https://api.github.com" || origin.ends_with(".ghe.com"))) {
        origin.replace(0, api.size(), "https://");
    }
    return origin;
}

std::string configured_text(const Places& places, const KeyPath& keys) {
    const std::string projects = text_at(config_in(places.project / ".squad"), keys);
    return projects.empty() ? text_at(config_in(places.user), keys) : projects;
}

std::string users_text(const Places& places, const KeyPath& keys) {
    const Json config = config_in(places.user);
    if (const Json* value = value_at(config, keys); value != nullptr && value->is_structured()) {
        throw invalid("wrong_type",
                      fmt::format("{}: '{}' must be text", (places.user / "config.yaml").string(),
                                  fmt::join(keys, ".")));
    }
    return text_at(config, keys);
}

const std::vector<SharedKey>& shared_keys() {
    static const std::vector<SharedKey> keys{
        {ServiceKind::Planner, "SQUAD_PLANNER_API_KEY", {"planner", "provider"}},
        {ServiceKind::Tracker, "SQUAD_TRACKER_API_KEY", {"tracker", "type"}}};
    return keys;
}

std::string owner_of(const Places& places, const SharedKey& key) {
    const std::string secret = variable(key.variable);
    if (secret.empty()) {
        return {};
    }
    if (std::string own = choice_in(places.user, key); !own.empty()) {
        return own;
    }
    if (const std::string_view issuer = issuer_of_key(secret); !issuer.empty()) {
        return std::string(issuer);
    }
    const std::optional<TrustItem> item = projects_choice(places, key);
    return item && Trust(places).copy_of(*item) ? item->content.value_or("") : "";
}

std::optional<TrustItem> projects_choice(const Places& places, const SharedKey& key) {
    const std::string name = choice_in(places.project / ".squad", key);
    if (name.empty()) {
        return std::nullopt;
    }
    return TrustItem{fmt::format(".squad/config.yaml ({})", fmt::join(key.choice, ".")),
                     fmt::format("gives {} to {}", key.variable, clip(name, 60)), name};
}

std::optional<Credential> credential_in_environment(const Places& places, const Service& service) {
    const auto own = std::ranges::find_if(
        service.variables, [](const std::string& name) { return !variable(name).empty(); });
    const std::string name =
        own != service.variables.end() ? *own : shared_variable(places, service);
    if (name.empty()) {
        return std::nullopt;
    }
    const std::string origin = origin_for(service, named_address(places, service));
    Credential credential{service.name, origin, variable(service.user_variable), variable(name),
                          name};
    for (const auto& [detail, holder] : service.detail_variables) {
        if (!variable(holder).empty()) {
            credential.details[detail] = variable(holder);
        }
    }
    return credential;
}

SecretsFile users_secrets(const Places& places) {
    return {places.user / "secrets.yaml", "~/.squad/secrets.yaml", true};
}

std::vector<SecretsFile> secrets_files(const Places& places) {
    std::vector<SecretsFile> files{users_secrets(places)};
    const fs::path old = places.project / ".squad/secrets.yaml";
    // The project may be the home folder, or one file a link to the other.
    if (std::error_code unused; !fs::equivalent(old, files[0].path, unused)) {
        files.push_back({old, ".squad/secrets.yaml"});
    }
    std::erase_if(files, [](const SecretsFile& file) { return !is_file(file.path); });
    return files;
}

// Secrets are looked up without a Host, so git is not started through one. A monitor is a program
// that the repository's own config names.
bool is_tracked(const SecretsFile& file) {
    if (!is_in_repository(file.path.parent_path())) {
        return false;
    }
    const std::string command = fmt::format(
        "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; git -C {} -c core.fsmonitor=false ls-files "
        "-- {} </dev/null 2>/dev/null && echo",
        shell_quote(file.path.parent_path().string()), shell_quote(file.path.filename().string()));
    // NOLINTNEXTLINE(bugprone-command-processor): both names are quoted.
    const std::unique_ptr<FILE, int (*)(FILE*)> output(::popen(command.c_str(), "re"), ::pclose);
    return !output || std::fgetc(output.get()) != '\n';
}

bool awaits_trust(const Places& places, const SecretsFile& file) {
    return !file.is_users && !Trust(places).copy_of({.name = file.label}) && is_tracked(file);
}

std::string why_passed_over(const Places& places) {
    for (const SecretsFile& file : secrets_files(places)) {
        if (awaits_trust(places, file)) {
            return fmt::format("{} is not used: git tracks it, so it may be a stranger's. {}",
                               file.label, Trust::how);
        }
    }
    return {};
}

fs::path moved_folder(const Places& places) {
    return places.user / "moved";
}

std::vector<StoredCredential> credentials_in(const Places& places, const SecretsFile& file,
                                             std::string_view bytes) {
    return SecretsReader(places, file, bytes).read();
}

}  // namespace squads
