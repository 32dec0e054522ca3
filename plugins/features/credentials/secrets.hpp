// The commands that manage secrets. No reply holds one.
#pragma once

#include <squads/support/secret_sources.hpp>

namespace squads::credentials {

struct SecretRequest {
    std::string service;
    std::string host;
    std::string user;
    std::optional<std::string> secret;  // Without it, a store only says where it would go.
    SQUADS_FIELDS(service, host, user, secret)
};

Reply store_secret(const Host& host, const SecretRequest& request);
Reply list_secrets(const Host& host, const Nothing&);
Reply test_secrets(const Host& host, const SecretRequest& request);

// It takes squad-kit's sections, `planner` and `tracker`, for a service too.
Reply remove_secrets(const Host& host, const SecretRequest& request);

void warn_if_passed_over(const Host& host, const Places& places);

Reply items_to_trust(const Host& host, const Nothing&);

Reply service_names(const Host& host, const Nothing&);

}  // namespace squads::credentials
