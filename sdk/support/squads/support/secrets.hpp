// Keys and tokens: the environment first, then ~/.squad/secrets.yaml, then a project's old
// .squad/secrets.yaml. Each belongs to one origin and is given for no other, so a cloned project
// cannot send one elsewhere by naming a server. Never put a secret in a reply or an error.
//
// A service is jira, azure, github, anthropic, openai, google, claude (the OAuth token), registry,
// or a plugin's own NAME, whose variables are SQUADS_NAME_TOKEN, _USER and _HOST.
// Wherever an origin is taken, a whole URL or a bare host name will do.
#pragma once

#include <map>
#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads {

struct Credential {
    std::string service;
    std::string origin;  // "https://acme.atlassian.net". GitHub's API counts as its site.
    std::string user;    // Jira's email address; empty for a bare token.
    std::string secret;
    std::string source;  // For people: "GITHUB_TOKEN", "~/.squad/secrets.yaml".
    // Kept with it: Azure's "organization" and "project", a refresh token, an expiry.
    std::map<std::string, std::string> details;

    bool is_from_environment() const { return source.find('/') == std::string::npos; }
};

// An empty origin stands for users_address(). A file that does not parse is an Error.
std::optional<Credential> find_credential(const Places& places, std::string_view service,
                                          std::string_view origin = {});

// To throw when none was found. Its code is "no_credential", or "wrong_origin" if there is one
// for another server; its hint says how to store one.
Error missing_credential(const Places& places, std::string_view service,
                         std::string_view origin = {});

// The URL that the user has for a service, with its path if it has one: from the environment
// (JIRA_HOST, OPENAI_BASE_URL), the user's own config, a stored secret, else the public server.
// Empty if there is none. A project's config.yaml never counts.
std::string users_address(const Places& places, std::string_view service);

// "https://host[:port]" in lower case, without a default port. Empty if it is not an http(s) URL.
std::string origin_of_address(std::string_view address);

// All that there are, in the order in which they win.
std::vector<Credential> all_credentials(const Places& places);

// Into the user's file, in place of the one for that service and origin. `source` is not used.
void store_credential(const Places& places, const Credential& credential);

// From both files, and from the copies that `doctor --fix` keeps; for every origin if none is
// given. Returns what was removed.
std::vector<Credential> remove_credentials(const Places& places, std::string_view service,
                                           std::string_view origin = {});

// "••••" and, of a long secret, its last four characters.
std::string mask_secret(std::string_view secret);

// The variables that may hold a service's secret, the usual one first.
std::vector<std::string> secret_variables(std::string_view service);

}  // namespace squads
