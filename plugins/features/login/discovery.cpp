#include "discovery.hpp"

#include <fmt/format.h>

#include <squads/support/http.hpp>
#include <squads/support/node.hpp>
#include <squads/support/text.hpp>

namespace squads::login {
namespace {

// Null where there is none. A private registry answers 401, or a page, to any path it does not
// know.
Json well_known(const std::string& url) {
    const http::Request request{.url = url, .max_bytes = 1 << 20};
    const http::Response response = http::send(request);
    if (response.status >= 500 || response.status == 429) {
        throw http::failure(request, response);
    }
    return response.ok() && trim(response.body).starts_with('{') ? http::json_of(request, response)
                                                                 : Json();
}

std::string without_last_slash(std::string url) {
    url.erase(url.find_last_not_of('/') + 1);
    return url;
}

Row texts_in(Node list) {
    Row texts;
    for (const auto& [position, item] : list.entries()) {
        texts.push_back(item.text());
    }
    return texts;
}

Error bad_metadata(std::string cause) {
    return failed("bad_metadata", std::move(cause), "Tell whoever keeps the registry.");
}

// What a remote server names must not be one of this machine's own services.
std::string named_by(const std::string& server, const std::string& url) {
    if (!url.empty() && http::parse_url(url).loopback && !http::parse_url(server).loopback) {
        throw bad_metadata(fmt::format("{} names an address on this machine", server));
    }
    return url;
}

Json metadata_of(const std::string& issuer) {
    const http::Url parts = http::parse_url(issuer);
    Json found = well_known(parts.origin + "/.well-known/oauth-authorization-server" +
                            without_last_slash(parts.path));
    if (!found.contains("device_authorization_endpoint")) {
        found = well_known(issuer + "/.well-known/openid-configuration");
    }
    if (!found.contains("device_authorization_endpoint") || !found.contains("token_endpoint")) {
        throw failed(
            "no_login", fmt::format("{} offers no sign-in by device code", issuer),
            "Name the OAuth server with --issuer, or set SQUAD_REGISTRY_TOKEN to a token.");
    }
    if (const std::string& own = Node(found)["issuer"].text(); without_last_slash(own) != issuer) {
        throw bad_metadata(fmt::format("{} calls itself '{}'", issuer, clip(own, 200)));
    }
    return found;
}

}  // namespace

Authority discover(const std::string& origin, const std::string& issuer) {
    const Json described = well_known(origin + "/.well-known/oauth-protected-resource");
    const Node registry(described);
    Authority found{.resource = registry["resource"].text()};
    // It would else get a token that is good for somebody else's service.
    if (registry.exists() &&
        (found.resource.empty() || http::parse_url(found.resource).origin != origin)) {
        throw bad_metadata(fmt::format("{} calls itself '{}'", origin, clip(found.resource, 200)));
    }
    const Row named = texts_in(registry["authorization_servers"]);
    found.issuer = without_last_slash(!issuer.empty() ? issuer
                                      : named.empty() ? origin
                                                      : named_by(origin, named[0]));

    const Json metadata = metadata_of(found.issuer);
    const auto endpoint = [&](const char* key) {
        return named_by(found.issuer, Node(metadata)[key].text());
    };
    found.device_endpoint = endpoint("device_authorization_endpoint");
    found.token_endpoint = endpoint("token_endpoint");
    found.revocation_endpoint = endpoint("revocation_endpoint");
    found.userinfo_endpoint = endpoint("userinfo_endpoint");

    Row scopes = texts_in(registry["scopes_supported"]);
    const Row offered = texts_in(Node(metadata)["scopes_supported"]);
    for (const char* scope : {"openid", "email", "profile", "offline_access"}) {
        if (std::ranges::count(offered, scope) > 0 && std::ranges::count(scopes, scope) == 0) {
            scopes.emplace_back(scope);
        }
    }
    found.scope = fmt::to_string(fmt::join(scopes, " "));
    return found;
}

}  // namespace squads::login
