#include "audit.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <squads/support/config.hpp>
#include <squads/support/secret_shapes.hpp>
#include <squads/support/secrets.hpp>

namespace squads::config {
namespace {

using doctor::Health;

bool names_a_secret(const std::string& key) {
    constexpr std::string_view names[] = {
        "apikey",      "apitoken",   "token",    "secret", "credential",         "clientsecret",
        "credentials", "oauthtoken", "password", "pat",    "anthropicoauthtoken"};
    return std::ranges::count(names, replace_all(replace_all(fold_case(key), "_", ""), "-", "")) >
           0;
}

// https://user:password@host, unless a variable stands for the password.
bool has_password_in_url(std::string_view text) {
    for (size_t at = text.find("://"); at != text.npos; at = text.find("://", at + 3)) {
        const std::string_view rest = text.substr(at + 3);
        const size_t end = rest.find_first_of("@/$ \t\n");
        if (end != rest.npos && rest[end] == '@' && rest.substr(0, end).find(':') != rest.npos) {
            return true;
        }
    }
    return false;
}

// https://host/?private_token=x, unless a variable stands for it.
bool has_token_in_query(std::string_view text) {
    constexpr std::string_view endings[] = {"token",  "secret",  "password",
                                            "apikey", "api_key", "signature"};
    for (size_t at = text.find_first_of("?&", text.find("://")); at != text.npos;
         at = text.find_first_of("?&", at + 1)) {
        const size_t end = text.find_first_of("=?& \t\n", at + 1);
        if (end >= text.size() - 1 || text[end] != '=' ||
            std::string_view("$& \t\n\"'").find(text[end + 1]) != text.npos) {
            continue;
        }
        const std::string name = fold_case(text.substr(at + 1, end - at - 1));
        if (name == "sig" ||
            std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); })) {
            return true;
        }
    }
    return false;
}

void collect_keys(const Json& value, KeyPath& keys, std::vector<KeyPath>& found) {
    if (!value.is_object() || !is_group(keys)) {
        found.insert(found.end(), value.is_null() ? 0 : 1, keys);
        return;
    }
    for (const auto& [key, item] : value.items()) {
        keys.push_back(key);
        collect_keys(item, keys, found);
        keys.pop_back();
    }
}

std::optional<Finding> examine(const ConfigFile& file, const Document& document,
                               const KeyPath& keys, const SecretFinder& secrets) {
    const Json& value = *value_at(document.root(), keys);
    const std::string key = clip(key_text(keys), 100);
    const auto finding = [&](Health health, const char* code, std::string_view what,
                             std::string hint) {
        const std::string message = fmt::format("{}: '{}' {}", document.locate(value), key, what);
        return Finding{keys, health, {code, message, std::move(hint)}};
    };
    if (secrets.finds_in(keys, value)) {
        return finding(
            Health::Error, secret_code, "holds a secret",
            fmt::format("{} Remove it with `squads config unset {}{}`.", SecretFinder::advice,
                        shell_quote(key), file.is_users ? " --user" : ""));
    }
    const Setting* setting = find_setting(keys);
    if (setting == nullptr && !is_group(keys)) {
        return finding(Health::Warning, "unknown_key", "is not a known key", suggest_key(keys));
    }
    try {
        if (setting == nullptr) {
            field_at(document, keys).allow_only({});  // It is no map.
        } else {
            read_value(*setting, field_at(document, keys));
        }
    } catch (const Error& error) {
        return Finding{keys, Health::Error, error.problem()};
    }
    if (setting != nullptr && setting->user_only && !file.is_users) {
        return finding(Health::Warning, "user_only", "is ignored in a project's file",
                       fmt::format("Set it with `squads config set {} VALUE --user`.", key));
    }
    return std::nullopt;
}

doctor::Checks check_file(const Host& host, const ConfigFile& file, const SecretFinder& secrets) {
    const Places& places = host.places();
    const std::string shown = display_path(file.path, places.current);
    doctor::Checks checks;
    const auto add = [&](Health health, const Problem& problem) {
        checks.push_back({"config", health, problem.message, problem.hint});
    };
    try {
        const std::string bytes = read_file(file.path, max_input_bytes);
        for (const Finding& finding : audit(file, parse_yaml(file.path, bytes), secrets)) {
            add(finding.health, finding.problem);
        }
        if (std::ranges::count(checks, Health::Error, &doctor::Check::status) == 0) {
            Trial(places, bytes).require_readable(host, file.path);
        }
    } catch (const Error& error) {
        add(Health::Error, error.problem());
    }
    return checks.empty() ? doctor::Checks{{"config", Health::Ok, shown}} : checks;
}

}  // namespace

ConfigFile config_file(const Places& places, bool users) {
    const fs::path folder = users ? places.user : places.project / ".squad";
    std::error_code missing;
    const bool is_home = fs::equivalent(places.project, places.user.parent_path(), missing);
    return {folder / "config.yaml", is_home || folder == places.user};
}

ConfigFile file_to_edit(const Places& places, bool users) {
    ConfigFile file = config_file(places, users);
    if (file.is_users) {
        return file;
    }
    const fs::path real = fs::weakly_canonical(file.path);
    const bool is_users = real == fs::weakly_canonical(config_file(places, true).path);
    if (is_users ||
        !real.native().starts_with((fs::weakly_canonical(places.project) / "").native())) {
        throw invalid("outside_project",
                      fmt::format("{} leads out of the project, to {}",
                                  display_path(file.path, places.current), real.string()),
                      is_users ? "Add --user to change your own file, or remove the link."
                               : "Edit that file yourself, or remove the link.");
    }
    return file;
}

std::vector<ConfigFile> config_files(const Places& places) {
    std::vector<ConfigFile> files{config_file(places, true), config_file(places, false)};
    files.resize(files.back().is_users ? 1 : 2);
    return files;
}

SecretFinder::SecretFinder(const Places& places) {
    try {
        for (const Credential& credential : all_credentials(places)) {
            // A placeholder such as "none" would match too much.
            if (credential.secret.size() >= 12) {
                known_.push_back(credential.secret);
            }
        }
    } catch (const Error&) {
        known_.clear();  // `doctor` reports that file.
    }
}

bool SecretFinder::finds_in(std::string_view text) const {
    return !first_token_in(text).empty() || has_password_in_url(text) || has_token_in_query(text) ||
           std::ranges::any_of(known_,
                               [&](const auto& secret) { return text.find(secret) != text.npos; });
}

bool SecretFinder::finds_in(const KeyPath& keys, const Json& value) const {
    if (!value.is_structured()) {
        const std::string text = value.is_string() ? value.get<std::string>() : "";
        return !text.empty() && (finds_in(text) || std::ranges::any_of(keys, names_a_secret));
    }
    KeyPath inner = keys;
    inner.emplace_back();
    for (const auto& [key, item] : value.items()) {
        inner.back() = key;
        if (finds_in(inner, item)) {
            return true;
        }
    }
    return false;
}

bool SecretFinder::has_secret_key(std::string_view text) {
    return std::ranges::any_of(split(text, ':'), [](std::string_view before) {
        before = before.substr(0, before.find_last_not_of(" \t'\"") + 1);
        return names_a_secret(std::string(before.substr(before.find_last_of(" \t\r\n'\"{[,") + 1)));
    });
}

std::vector<KeyPath> keys_in(const Json& root) {
    std::vector<KeyPath> found;
    KeyPath keys;
    collect_keys(root, keys, found);
    return found;
}

std::vector<Finding> audit(const ConfigFile& file, const Document& document,
                           const SecretFinder& secrets) {
    // Finding a line reads the file again.
    constexpr size_t most = 50;
    std::vector<Finding> findings;
    for (const KeyPath& keys : keys_in(document.root())) {
        if (findings.size() >= most && find_setting(keys) == nullptr &&
            !secrets.finds_in(keys, *value_at(document.root(), keys))) {
            continue;
        }
        if (std::optional<Finding> finding = examine(file, document, keys, secrets)) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

Trial::Trial(const Places& places, std::string_view bytes) : places_(places) {
    std::string name = fs::temp_directory_path() / "squads-config-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw io_error("create", name);
    }
    folder_ = name;
    make_folders(folder_ / ".squad");
    write_file(folder_ / ".squad/config.yaml", bytes);
}

Trial::~Trial() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

void Trial::require_readable(const Host& host, const fs::path& path) const {
    // As the user's file, all of it is read and no trust is asked for.
    Places staged = places_;
    staged.user = folder_ / ".squad";
    staged.project = staged.workspace = folder_ / "project";
    const fs::path file = staged.user / "config.yaml";
    try {
        check_config(Document::load(file));
        load_config(staged);
        setup_of(host, staged);
    } catch (const Error& error) {
        throw invalid(error.problem().code, replace_all(error.what(), file.string(), path.string()),
                      error.problem().hint);
    }
}

bool Trial::needs_trust() const {
    Places staged = places_;
    staged.project = staged.workspace = folder_;
    return project_setup(staged).has_value();
}

Reply check_files(const Host& host, const doctor::Request&) {
    const SecretFinder secrets(host.places());
    doctor::Checks checks;
    for (const ConfigFile& file : config_files(host.places())) {
        if (is_file(file.path)) {
            std::ranges::move(check_file(host, file, secrets), std::back_inserter(checks));
        }
    }
    return {.data = checks};
}

}  // namespace squads::config
