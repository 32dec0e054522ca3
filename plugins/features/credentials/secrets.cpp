#include "secrets.hpp"

#include <fmt/format.h>

namespace squads::credentials {
namespace {

struct Listed {
    std::string service;
    std::string origin;
    std::string user;
    std::string masked;
    std::string source;
    bool in_use = true;  // False if another for the same server wins.
    SQUADS_FIELDS(service, origin, user, masked, source, in_use)
};

Listed listed(const Credential& credential) {
    return {credential.service, credential.origin, credential.user, mask_secret(credential.secret),
            credential.source};
}

Row known_names() {
    Row names;
    for (const Service& service : known_services()) {
        names.push_back(service.name);
    }
    return names;
}

// A name that is not known may be a secret in the wrong place, so it is not repeated.
Service service_for(const Places& places, const SecretRequest& request) {
    const std::string name = fold_case(request.service);
    const Row names = known_names();
    Service service = service_named(name);
    if (std::ranges::count(names, name) == 0) {
        const std::string hint = suggest(name, names);
        const bool is_stored =
            std::ranges::count(all_credentials(places), name, &Credential::service) > 0;
        const bool has_server = !request.host.empty() || !named_address(places, service).empty();
        if (!is_stored &&
            (!has_server || !is_plain_name(name) || hint.starts_with("Did you mean"))) {
            throw invalid("unknown_service", "there is no such service",
                          hint + " A plugin's own needs --host.");
        }
    }
    if (!request.host.empty() && origin_of_address(request.host).empty()) {
        throw invalid("usage", "--host must be a host name or an http(s) URL, with no user in it");
    }
    return service;
}

std::string cleaned(const std::string& secret) {
    const std::string_view text =
        trim(std::string_view(secret).substr(secret.starts_with("\uFEFF") ? 3 : 0));
    if (text.empty()) {
        throw invalid("usage", "the secret is empty, so nothing was stored");
    }
    if (!std::ranges::all_of(text, [](unsigned char each) { return each > ' ' && each < 127; })) {
        throw invalid("usage", "the secret has a space, a line break or a character outside ASCII",
                      "Give the key or token alone.");
    }
    return std::string(text);
}

// Only the user's own word decides where a new secret may go, never a project's files.
std::string address_to_store_for(const Places& places, const Service& service,
                                 const std::string& given) {
    std::string address = given.empty() ? named_address(places, service) : given;
    const std::string origin = origin_for(service, address);
    if (origin.empty()) {
        throw invalid("usage", fmt::format("which server is the {} secret for?", service.name),
                      "Name it with --host URL.");
    }
    return address.find("://") == std::string::npos ? "https://" + address : address;
}

enum class Verdict { Works, Failed, Untested };
SQUADS_ENUM(Verdict, "works", "failed", "untested")

struct Tested {
    std::string service;
    std::string origin;
    Verdict status = Verdict::Works;
    std::string detail;
    std::string hint;
    SQUADS_FIELDS(service, origin, status, detail, hint)
};

Tested test_one(const Host& host, const Credential& credential) {
    Tested tested{credential.service, credential.origin, Verdict::Works,
                  "from " + credential.source};
    const Service service = service_named(credential.service);
    const auto untested = [&](std::string why) {
        tested.status = Verdict::Untested;
        tested.detail = std::move(why);
    };
    try {
        if (service.kind == ServiceKind::Tracker) {
            const auto address = credential.details.find("address");
            const std::string named = named_address(host.places(), service);
            host.call("tracker.probe",
                      {{"type", service.name},
                       {"host", origin_for(service, named) == credential.origin ? named
                                : address != credential.details.end() ? address->second
                                                                      : credential.origin}});
        } else if (service.kind != ServiceKind::Planner) {
            untested(service.kind == ServiceKind::Login ? "only a run of Claude Code can try it"
                                                        : "`squads whoami` tries it");
        } else if (origin_for(service, named_address(host.places(), service)) ==
                   credential.origin) {
            host.call("api.probe", {{"provider", service.name}});
        } else {
            untested(service.host_variables.at(0) + " does not name that server");
        }
    } catch (const Error& error) {
        tested.status =
            error.problem().code == "unknown_operation" ? Verdict::Untested : Verdict::Failed;
        tested.detail = replace_all(error.what(), credential.secret, mask_secret(""));
        tested.hint = error.problem().hint;
    }
    return tested;
}

// The first for each service and server. One that names no server is of no use.
bool wins(const std::vector<Credential>& all, const Credential& credential) {
    return !credential.origin.empty() &&
           &credential == &*std::ranges::find_if(all, [&](const Credential& each) {
               return each.service == credential.service && each.origin == credential.origin;
           });
}

std::vector<Service> services_to_remove(const Places& places, const SecretRequest& request) {
    const std::optional<ServiceKind> section = enum_named<ServiceKind>(fold_case(request.service));
    if (section != ServiceKind::Planner && section != ServiceKind::Tracker) {
        return {service_for(places, request)};
    }
    std::vector<Service> services = known_services();
    std::erase_if(services, [&](const Service& service) { return service.kind != section; });
    return services;
}

}  // namespace

Reply store_secret(const Host& host, const SecretRequest& request) {
    const Places& places = host.places();
    const Service service = service_for(places, request);
    const std::string address = address_to_store_for(places, service, request.host);
    Credential credential{service.name, origin_for(service, address), request.user};
    if (credential.origin.ends_with(".atlassian.net") && request.user.empty()) {
        throw invalid("usage", "Jira Cloud takes a token with its account's email address",
                      "Give it with --email.");
    }
    if (!request.secret) {
        return {.data = {{"service", service.name}, {"origin", credential.origin}}};
    }
    credential.secret = cleaned(*request.secret);
    const SecretsFile users = users_secrets(places);
    credential.source = users.label;
    if (service.kind == ServiceKind::Tracker &&
        address.find('/', address.find("://") + 3) < address.size() - 1) {
        credential.details["address"] = address;
    }
    // A new token is for the same account and organization as the one that it replaces.
    const std::string stored = read_file_if_present(users.path, max_input_bytes).value_or("");
    for (const Credential& old : credentials_in(places, users, stored)) {
        if (service.kind == ServiceKind::Tracker && old.service == service.name &&
            old.origin == credential.origin) {
            credential.details.insert(old.details.begin(), old.details.end());
        }
    }
    store_credential(places, credential);
    if (const auto given = credential_in_environment(places, service);
        given && given->origin == credential.origin) {
        host.warn(given->source + " is set, and wins over the stored secret");
    }
    return {.data = listed(credential),
            .view = {view::text(fmt::format("Stored the {} secret {} for {} in {}", service.name,
                                            mask_secret(credential.secret), credential.origin,
                                            credential.source))}};
}

Reply list_secrets(const Host& host, const Nothing&) {
    const std::vector<Credential> all = all_credentials(host.places());
    warn_if_passed_over(host, host.places());
    std::vector<Listed> secrets;
    Block table = view::table({"service", "server", "user", "secret", "from"}, {});
    for (const Credential& credential : all) {
        Listed& each = secrets.emplace_back(listed(credential));
        each.in_use = wins(all, credential);
        table.rows.push_back({each.service, each.origin.empty() ? "none is named" : each.origin,
                              each.user, each.masked,
                              each.source + (each.in_use ? "" : " (not used)")});
    }
    return {.data = {{"secrets", secrets}, {"services", known_names()}},
            .view = {all.empty()
                         ? view::text(
                               "There are no secrets. Store one with `squads secrets set SERVICE`.")
                         : table}};
}

Reply test_secrets(const Host& host, const SecretRequest& request) {
    const Places& places = host.places();
    std::vector<Credential> chosen;
    if (!request.service.empty()) {
        const std::string name = service_for(places, request).name;
        const std::optional<Credential> found = find_credential(places, name, request.host);
        chosen.push_back(found ? *found : throw missing_credential(places, name, request.host));
    } else {
        const std::vector<Credential> all = all_credentials(places);
        std::ranges::copy_if(all, std::back_inserter(chosen),
                             [&](const Credential& each) { return wins(all, each); });
    }
    if (chosen.empty()) {
        throw invalid("no_credential", "there are no secrets to test",
                      "Store one with `squads secrets set SERVICE`.");
    }
    Reply reply{.data = {{"results", Json::array()}},
                .view = {view::table({"service", "server", "status", ""}, {})}};
    for (const Credential& credential : chosen) {
        const Tested tested = test_one(host, credential);
        reply.failed |= tested.status == Verdict::Failed;
        reply.data["results"].push_back(tested);
        reply.view[0].rows.push_back(
            {tested.service, tested.origin, std::string(name_of(tested.status)), tested.detail});
        if (!tested.hint.empty()) {
            reply.view.push_back(view::text(fmt::format("{}: {}", tested.service, tested.hint)));
        }
    }
    return reply;
}

Reply remove_secrets(const Host& host, const SecretRequest& request) {
    const Places& places = host.places();
    Reply reply{.data = {{"removed", Json::array()}}};
    for (const Service& service : services_to_remove(places, request)) {
        for (const Credential& gone : remove_credentials(places, service.name, request.host)) {
            reply.data["removed"].push_back(listed(gone));
            reply.view.push_back(view::text(
                fmt::format("Removed the {} secret{} from {}", gone.service,
                            gone.origin.empty() ? "" : " for " + gone.origin, gone.source)));
        }
        if (const auto given = credential_in_environment(places, service)) {
            host.warn(given->source + " is still set in the environment");
        }
    }
    if (reply.view.empty()) {
        reply.view.push_back(
            view::text(fmt::format("No {} secret is stored.", fold_case(request.service))));
    }
    return reply;
}

void warn_if_passed_over(const Host& host, const Places& places) {
    if (const std::string why = why_passed_over(places); !why.empty()) {
        host.warn(why);
    }
}

Reply items_to_trust(const Host& host, const Nothing&) {
    const Places& places = host.places();
    std::vector<TrustItem> items;
    for (const SecretsFile& file : secrets_files(places)) {
        if (!file.is_users && is_tracked(file)) {
            items.push_back({file.label, "keys and tokens that git tracks"});
        }
    }
    for (const SharedKey& key : shared_keys()) {
        const std::optional<TrustItem> item =
            environment(key.variable.c_str()).empty() ? std::nullopt : projects_choice(places, key);
        if (item && (owner_of(places, key).empty() || Trust(places).copy_of(*item))) {
            items.push_back(*item);
        }
    }
    return {.data = items};
}

Reply service_names(const Host&, const Nothing&) {
    return {.data = known_names()};
}

}  // namespace squads::credentials
