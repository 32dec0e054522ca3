#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <squads/support/locked_file.hpp>
#include <squads/support/secret_sources.hpp>

namespace squads {
namespace {

std::vector<SecretsFile> files_in_use(const Places& places) {
    std::vector<SecretsFile> files = secrets_files(places);
    std::erase_if(files, [&](const SecretsFile& file) { return awaits_trust(places, file); });
    return files;
}

std::vector<SecretsFile> moved_files(const Places& places) {
    std::vector<SecretsFile> files;
    for (const std::string& name : names_in(moved_folder(places))) {
        const fs::path path = moved_folder(places) / name / ".squad/secrets.yaml";
        if (is_file(path)) {
            files.push_back({path, "~/.squad/" + path.lexically_relative(places.user).string()});
        }
    }
    return files;
}

std::vector<Credential> read_all(const Places& places, const std::vector<SecretsFile>& files) {
    std::vector<Credential> all;
    for (const SecretsFile& file : files) {
        std::ranges::move(credentials_in(places, file, read_file(file.path, max_input_bytes)),
                          std::back_inserter(all));
    }
    return all;
}

std::vector<Credential> stored_credentials(const Places& places) {
    return read_all(places, files_in_use(places));
}

// Sentences on secrets that are there, and are not given to this service.
std::string near_misses(const Places& places, const Service& service) {
    std::string text;
    for (const SharedKey& key : shared_keys()) {
        if (key.kind != service.kind || trim(environment(key.variable.c_str())).empty()) {
            continue;
        }
        if (const std::string owner = owner_of(places, key); owner != service.name) {
            text = fmt::format(" {} is {}; `squads config set {} {} --user` changes that.",
                               key.variable, owner.empty() ? "for no service yet" : "for " + owner,
                               fmt::join(key.choice, "."), service.name);
        }
    }
    const std::string why = why_passed_over(places);
    return why.empty() ? text : text + " " + why;
}

std::vector<Credential> credentials_for(const Places& places, const Service& service) {
    std::vector<Credential> all = stored_credentials(places);
    std::erase_if(all, [&](const Credential& each) { return each.service != service.name; });
    if (const std::optional<Credential> given = credential_in_environment(places, service)) {
        all.insert(all.begin(), *given);
    }
    return all;
}

std::string wanted_origin(const Places& places, const Service& service, std::string_view address) {
    return origin_for(service,
                      address.empty() ? users_address(places, service.name) : std::string(address));
}

bool consists_of(std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == text.npos;
}

}  // namespace

std::optional<Credential> find_credential(const Places& places, std::string_view service,
                                          std::string_view origin) {
    const Service named = service_named(service);
    const std::string wanted = wanted_origin(places, named, origin);
    if (wanted.empty()) {
        return std::nullopt;
    }
    if (auto given = credential_in_environment(places, named); given && given->origin == wanted) {
        return given;
    }
    const std::vector<Credential> all = credentials_for(places, named);
    const auto found = std::ranges::find(all, wanted, &Credential::origin);
    return found == all.end() ? std::nullopt : std::optional(*found);
}

Error missing_credential(const Places& places, std::string_view service, std::string_view origin) {
    const Service named = service_named(service);
    const std::string wanted = wanted_origin(places, named, origin);
    const bool is_usual =
        !wanted.empty() && wanted == origin_for(named, named_address(places, named));
    const std::string how =
        fmt::format("store a secret with `squads secrets set {}{}`, or set {}{}.{}", service,
                    is_usual ? "" : " --host " + (wanted.empty() ? "URL" : shell_quote(wanted)),
                    named.variables.at(0), is_usual ? "" : " and " + named.host_variables.at(0),
                    near_misses(places, named));
    const std::vector<Credential> others = credentials_for(places, named);
    if (others.empty() || wanted.empty()) {
        return invalid("no_credential",
                       wanted.empty()
                           ? fmt::format("no server and secret are known for {}", service)
                           : fmt::format("there is no {} secret for {}", service, wanted),
                       "To go on, " + how);
    }
    const Credential& other = others.front();
    return invalid(
        "wrong_origin",
        fmt::format("the {} secret in {} {}, so it is not sent to {}", service, other.source,
                    other.origin.empty() ? "names no server" : "is for " + other.origin, wanted),
        "If that server is yours, " + how);
}

std::string users_address(const Places& places, std::string_view service) {
    const Service named = service_named(service);
    std::string address = named_address(places, named);
    // A model's server is only ever the one that assistants would use too.
    if (address != named.server || named.kind == ServiceKind::Planner ||
        named.kind == ServiceKind::Login ||
        (!address.empty() && credential_in_environment(places, named))) {
        return address;
    }
    for (const Credential& each : credentials_for(places, named)) {
        if (const auto whole = each.details.find("address"); !each.origin.empty()) {
            return whole != each.details.end() && origin_for(named, whole->second) == each.origin
                       ? whole->second
                       : each.origin;
        }
    }
    return address;
}

// Stricter than a URL parser, so that it cannot see another host than the HTTP client does.
std::string origin_of_address(std::string_view address) {
    std::string text(trim(address));
    std::ranges::transform(text, text.begin(),
                           [](unsigned char each) { return std::tolower(each); });
    const size_t divider = text.find("://");
    const std::string scheme = divider == text.npos ? "https" : text.substr(0, divider);
    std::string_view host = std::string_view(text).substr(divider == text.npos ? 0 : divider + 3);
    host = host.substr(0, host.find_first_of("/?#"));
    const std::string_view usual_port = scheme == "https" ? "443" : "80";
    std::string_view port = usual_port;
    if (const size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
        port = host.substr(colon + 1);
        host = host.substr(0, colon);
    }
    const bool is_host = host.starts_with('[') && host.ends_with(']')
                             ? consists_of(host.substr(1, host.size() - 2), "0123456789abcdef:.")
                             : consists_of(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_");
    if ((scheme != "https" && scheme != "http") || !is_host || !consists_of(port, "0123456789")) {
        return {};
    }
    return fmt::format("{}://{}{}", scheme, host,
                       port == usual_port ? "" : ":" + std::string(port));
}

std::vector<Credential> all_credentials(const Places& places) {
    std::vector<Credential> all;
    for (const Service& service : known_services()) {
        if (std::optional<Credential> given = credential_in_environment(places, service)) {
            all.push_back(std::move(*given));
        }
    }
    std::ranges::move(stored_credentials(places), std::back_inserter(all));
    return all;
}

void store_credential(const Places& places, const Credential& credential) {
    const Service service = service_named(credential.service);
    const std::string origin = wanted_origin(places, service, credential.origin);
    if (origin.empty() || credential.secret.empty()) {
        throw invalid("usage", "a secret is stored with its text and its server's http(s) address");
    }
    Json entry = credential.details;
    entry["secret"] = credential.secret;
    if (!credential.user.empty()) {
        entry["user"] = credential.user;
    }
    const SecretsFile users = users_secrets(places);
    make_folders(places.user);
    // The edit keeps the file's mode, so the secret is never in one that others can read.
    if (::fchmod(open_file(users.path, O_RDONLY | O_CREAT, 0600).get(), 0600) != 0) {
        throw io_error("protect", users.path);
    }
    LockedFile file(users.path, max_input_bytes);
    const KeyPath key{"credentials", service.name, origin};
    for (const StoredCredential& old : credentials_in(places, users, file.text())) {
        if (old.service == service.name && old.origin == origin && old.key != key) {
            file.assign(without_key(users.path, file.text(), old.key));
        }
    }
    file.assign(with_value(users.path, file.text(), key, entry));
    file.commit();
}

std::vector<Credential> remove_credentials(const Places& places, std::string_view service,
                                           std::string_view origin) {
    const std::string wanted = origin_for(service_named(service), origin);
    std::vector<SecretsFile> files = files_in_use(places);
    std::ranges::move(moved_files(places), std::back_inserter(files));
    read_all(places, files);  // No file changes unless all can be read.
    std::vector<Credential> removed;
    for (const SecretsFile& each : files) {
        LockedFile file(each.path, max_input_bytes);
        for (const StoredCredential& stored : credentials_in(places, each, file.text())) {
            if (stored.service == service && (origin.empty() || stored.origin == wanted)) {
                file.assign(without_key(each.path, file.text(), stored.key));
                removed.push_back(stored);
            }
        }
        file.commit();
    }
    return removed;
}

std::string mask_secret(std::string_view secret) {
    const std::string_view ending = secret.size() >= 20 ? secret.substr(secret.size() - 4) : "";
    return "••••" + std::string(find_invalid_utf8(ending) == ending.npos ? ending : "");
}

std::vector<std::string> secret_variables(std::string_view service) {
    return service_named(service).variables;
}

}  // namespace squads
