// Finds who signs users in to a registry (RFC 9728), and that server's endpoints (RFC 8414, or
// OpenID Connect Discovery).
#pragma once

#include <squads/operation.hpp>

namespace squads::login {

struct Authority {
    std::string issuer;
    std::string device_endpoint;
    std::string token_endpoint;
    std::string revocation_endpoint;
    std::string userinfo_endpoint;
    std::string resource;  // The registry's name for itself, to which the token is to be bound.
    std::string scope;
    SQUADS_FIELDS(issuer, device_endpoint, token_endpoint, revocation_endpoint, userinfo_endpoint,
                  resource, scope)
};

// With no `issuer`, it is the one that the registry names, else the registry's own server.
Authority discover(const std::string& origin, const std::string& issuer);

}  // namespace squads::login
