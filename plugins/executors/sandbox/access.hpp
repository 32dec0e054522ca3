// What a launch in a sandbox gets beside files: variables, and the hosts that it may reach.
#pragma once

#include <set>

#include "survey.hpp"

namespace squads::sandbox {

struct Endpoint {
    std::string host;  // In lower case. It may begin with "*.".
    int port = 443;

    bool is_loopback() const;
    std::string text() const { return host + ":" + std::to_string(port); }
    auto operator<=>(const Endpoint&) const = default;
};

// From a URL, "host" or "host:port".
std::optional<Endpoint> parse_endpoint(std::string_view text);

struct Access {
    std::map<std::string, std::string> variables;
    std::set<Endpoint> endpoints;
};

Access access_of(const Dispatch& dispatch);

bool is_proxy_variable(std::string_view name);

}  // namespace squads::sandbox
