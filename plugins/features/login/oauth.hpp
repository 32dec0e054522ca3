// The calls of the device flow (RFC 8628), of a refresh (RFC 6749) and of a revocation (RFC 7009).
#pragma once

#include <squads/support/secrets.hpp>

#include "discovery.hpp"

namespace squads::login {

inline constexpr const char* service = "registry";

// A sign-in that waits for the user to confirm it in a browser.
struct Pending {
    std::string origin;  // The registry's.
    std::string client_id;
    Authority authority;
    std::string device_code;  // A secret.
    std::string user_code;
    std::string address;
    std::string direct_address;  // With the code in it.
    std::int64_t expires_at = 0;
    std::int64_t interval_ms = 0;
    SQUADS_FIELDS(origin, client_id, authority, device_code, user_code, address, direct_address,
                  expires_at, interval_ms)
};

Pending begin_sign_in(const std::string& origin, const std::string& client_id,
                      const Authority& authority);

// Throws if the user declines, or the code runs out.
Credential await_sign_in(const Pending& pending);

// Throws with the code "auth" if the server has ended the login.
Credential refreshed(Credential credential);

// Who the server says that the token is for. Nothing if it refuses the token, and empty text if it
// cannot be asked about this one.
std::optional<std::string> ask_who(const Credential& credential);

// Returns false if the server has no way to.
bool revoke(const Credential& credential);

// One of the things kept beside a token; empty if it is not there.
std::string detail_of(const Credential& credential, const std::string& name);
std::optional<std::int64_t> expiry_of(const Credential& credential);

}  // namespace squads::login
