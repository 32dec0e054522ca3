// Signing in to a private registry. The token is kept for that registry's origin, and for no other.
#include <fmt/format.h>

#include <squads/registry.hpp>
#include <squads/support/format.hpp>
#include <squads/support/http.hpp>
#include <squads/support/locked_file.hpp>

#include "oauth.hpp"

namespace squads::login {
namespace {

struct Request {
    std::string index;
    std::string issuer;
    std::string client_id;
    bool offline = false;
    SQUADS_FIELDS(index, issuer, client_id, offline)
};

struct RenewRequest {
    std::string origin;
    std::string refused_renewal;  // The "renewedAt" of a token that the registry has refused.
    SQUADS_FIELDS(origin, refused_renewal)
};

struct Registry : registry::Settings {
    std::string origin;
};

// With no index on the web, it is the registry that the user has signed in to.
Registry registry_for(const Host& host, const Request& request) {
    Registry found{host.get<registry::Settings>("registry.settings", {{"index", request.index}})};
    if (found.location.empty() || (found.location.starts_with('/') && request.index.empty())) {
        found = {{users_address(host.places(), service)}};
    }
    if (found.location.starts_with('/')) {
        throw invalid("usage", fmt::format("{} is a file, which needs no login", found.location),
                      "Give the registry's address, with https:// in front.");
    }
    found.origin = found.location.empty() ? "" : http::parse_url(found.location).origin;
    return found;
}

// A server takes a refresh token that is used twice for stolen, so one process renews at a time.
Descriptor lock_tokens(const Host& host) {
    const fs::path folder = host.places().state / "login";
    make_folders(folder);
    return lock_folder(folder);
}

// Returns whether the server has just vouched for the login.
bool renew_if_needed(const Host& host, const RenewRequest& request) {
    constexpr std::int64_t margin_ms = 30'000;
    const Descriptor lock = lock_tokens(host);
    const std::optional<Credential> stored =
        find_credential(host.places(), service, request.origin);
    if (!stored || detail_of(*stored, "refreshToken").empty()) {
        return false;
    }
    const std::optional<std::int64_t> expiry = expiry_of(*stored);
    const bool is_due = (expiry && *expiry < now_ms() + margin_ms) ||
                        request.refused_renewal == detail_of(*stored, "renewedAt");
    if (is_due) {
        store_credential(host.places(), refreshed(*stored));
    }
    return is_due;
}

Reply renew(const Host& host, const RenewRequest& request) {
    return {.data = {{"renewed", renew_if_needed(host, request)}}};
}

Reply sign_in(const Host& host, const Request& request) {
    const Registry registry = registry_for(host, request);
    if (registry.origin.empty()) {
        throw invalid("no_registry", "no registry on the web is set",
                      "Give its address, or set SQUAD_REGISTRY_INDEX.");
    }
    // A damaged secrets file is found out before the user has gone to any trouble.
    all_credentials(host.places());
    const std::string client = request.client_id.empty() ? registry.client_id : request.client_id;
    const Authority authority =
        discover(registry.origin, request.issuer.empty() ? registry.issuer : request.issuer);
    const Pending pending =
        begin_sign_in(registry.origin, client.empty() ? "squads" : client, authority);
    Reply reply{.data = {{"registry", pending.origin},
                         {"issuer", authority.issuer},
                         {"userCode", pending.user_code},
                         {"verificationUri", pending.address},
                         {"verificationUriComplete", pending.direct_address},
                         {"expiresAt", format_iso_time(pending.expires_at)}}};
    reply.view = {
        view::text(fmt::format(
            "Signing in to {}{}.\n\n  Open   {}\n  Enter  {}\n\n", pending.origin,
            authority.issuer == pending.origin ? "" : " with your account at " + authority.issuer,
            one_line(pending.direct_address.empty() ? pending.address : pending.direct_address),
            one_line(pending.user_code))),
        view::note(fmt::format("Waiting until {}. Press Ctrl-C to stop.",
                               format_local_time(pending.expires_at, "%H:%M")))};
    reply.then = Call{"login.wait", pending};
    return reply;
}

std::string as_user(const Credential& credential) {
    return credential.user.empty() ? "" : " as " + credential.user;
}

Reply finish_sign_in(const Host& host, const Pending& pending) {
    Credential credential = await_sign_in(pending);
    try {
        const std::string name = ask_who(credential).value_or("");
        credential.user = name.empty() ? credential.user : name;
    } catch (const Error& error) {
        host.debug(error.what());  // The token is good without a name.
    }
    const Descriptor lock = lock_tokens(host);
    store_credential(host.places(), credential);
    host.gather(registry::forget_topic, registry::Server{pending.origin});
    if (const auto used = find_credential(host.places(), service, pending.origin);
        used && used->is_from_environment()) {
        host.warn(fmt::format("{} is set, and is used in place of this login", used->source));
    }
    return {.data = {{"registry", pending.origin}, {"loggedIn", true}, {"user", credential.user}},
            .view = {view::text(
                fmt::format("Signed in to {}{}.", pending.origin, as_user(credential)))}};
}

// With --json, the one document has gone to the code, so a failure is told on stderr.
Reply wait_for_user(const Host& host, const Pending& pending) {
    try {
        return finish_sign_in(host, pending);
    } catch (const Error& error) {
        if (!host.get<bool>("host.json")) {
            throw;
        }
        host.warn(error.what());
        return {.failed = true};
    }
}

// The token leaves this machine whether or not the server can be told.
Reply sign_out(const Host& host, const Request& request) {
    const std::string origin = registry_for(host, request).origin;
    const Descriptor lock = lock_tokens(host);
    const std::vector<Credential> removed =
        origin.empty() ? std::vector<Credential>()
                       : remove_credentials(host.places(), service, origin);
    bool revoked = false;
    for (const Credential& credential : removed) {
        try {
            revoked |= revoke(credential);
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }
    if (!removed.empty()) {
        host.gather(registry::forget_topic, registry::Server{origin});
    }
    if (const auto left =
            origin.empty() ? std::nullopt : find_credential(host.places(), service, origin)) {
        host.warn(fmt::format("{} is still set", left->source));
    }
    const std::string told =
        revoked ? "The token is revoked."
                : "The token was not revoked, so the server accepts it until it runs out.";
    return {
        .data = {{"registry", origin}, {"loggedOut", !removed.empty()}, {"revoked", revoked}},
        .view = {view::text(removed.empty() ? "You are not signed in."
                                            : fmt::format("Signed out of {}. {}", origin, told))}};
}

// Where the issuer cannot be asked about the token, a refresh shows that the login still stands.
bool verify(const Host& host, const Credential& credential) {
    if (renew_if_needed(host, {credential.origin})) {
        return true;
    }
    const std::optional<std::string> name = ask_who(credential);
    if (!name.value_or("").empty() ||
        renew_if_needed(host, {credential.origin, detail_of(credential, "renewedAt")})) {
        return true;
    }
    if (!name || expiry_of(credential).value_or(INT64_MAX) < now_ms()) {
        throw failed("auth", fmt::format("the login to {} has ended", credential.origin),
                     "Sign in again with `squads login`.");
    }
    return false;
}

Reply who_am_i(const Host& host, const Request& request) {
    const std::string origin = registry_for(host, request).origin;
    const std::optional<Credential> credential =
        origin.empty() ? std::nullopt : find_credential(host.places(), service, origin);
    Reply reply{.data = {{"registry", origin}, {"loggedIn", credential.has_value()}},
                .failed = !credential};
    if (!credential) {
        reply.view = {view::text(fmt::format("You are not signed in{}.",
                                             origin.empty() ? "" : " to " + origin)),
                      view::note("`squads login` signs in to a private registry.")};
        return reply;
    }
    bool verified = false;
    try {
        verified = !request.offline && verify(host, *credential);
    } catch (const Error& error) {
        if (error.problem().code == "auth") {
            throw;
        }
        host.warn(fmt::format("could not verify the login: {}", error.what()));
    }
    reply.data.update({{"user", credential->user},
                       {"issuer", detail_of(*credential, "issuer")},
                       {"source", credential->source},
                       {"verified", verified}});
    reply.view = {view::text(fmt::format("Signed in to {}{}.", origin, as_user(*credential))),
                  view::note(fmt::format("The token is in {}, and {}.", credential->source,
                                         verified ? "the server accepts it" : "was not checked"))};
    return reply;
}

void declare(Plugin& plugin) {
    const char* group = "Registry";
    const Argument index{.name = "index",
                         .help = "The registry's address, in place of SQUAD_REGISTRY_INDEX"};
    plugin.operation({.name = "login.begin",
                      .command = "login",
                      .group = group,
                      .summary = "Sign in to a private registry",
                      .example = "squads login https://recipes.example.com",
                      .arguments = {index,
                                    {"issuer", "--issuer", ArgumentType::Text, "URL",
                                     "The OAuth server, if the registry does not name it"},
                                    {"clientId", "--client-id", ArgumentType::Text, "ID",
                                     "What that server knows this program as; squads by default"}}},
                     sign_in);
    plugin.operation({.name = "login.end",
                      .command = "logout",
                      .group = group,
                      .summary = "Sign out of a registry, and revoke the token",
                      .example = "squads logout",
                      .arguments = {index}},
                     sign_out);
    plugin.operation(
        {.name = "login.whoami",
         .command = "whoami",
         .group = group,
         .summary = "Show who is signed in to a registry",
         .example = "squads whoami",
         .arguments = {index, {"offline", "--offline", ArgumentType::Flag, "", "Ask no server"}}},
        who_am_i);
    plugin.operation({.name = "login.wait"}, wait_for_user);
    plugin.operation({.name = "login.renew"}, renew);
}

}  // namespace
}  // namespace squads::login

SQUADS_PLUGIN(plugin, "login", "feature", SQUADS_VERSION, "Signs in to a private registry") {
    squads::login::declare(plugin);
}
