// Which of the user's Anthropic credentials Claude Code is given: `planner.auth.anthropic`.
#pragma once

#include <squads/inventory.hpp>
#include <squads/support/secret_sources.hpp>

namespace squads::credentials {

enum class Choice { Subscription, ApiKey, Auto };
SQUADS_ENUM(Choice, "subscription", "api-key", "auto")

enum class Mode { None, Subscription, ApiKey };
SQUADS_ENUM(Mode, "none", "subscription", "api-key")

struct Resolution {
    Mode mode = Mode::None;
    std::optional<Choice> configured;
    bool available = false;
    bool has_login = false;  // To a subscription, whether or not the mode uses it.
    std::string reason;
    std::string credential_hint;                    // Where the credential is, or how to get one.
    decltype(ProcessRequest::environment) changes;  // For Claude Code. They never travel.
    SQUADS_FIELDS(mode, configured, available, has_login, reason, credential_hint)
};

// As it is written. It says who pays, so the user's own wins over the project's.
std::string configured_mode(const Places& places);

// It reads files, and asks no assistant.
Resolution resolve(const Places& places);

Reply resolve_auth(const Host& host, const Nothing&);

struct StatusRequest {
    bool offline = false;
    SQUADS_FIELDS(offline)
};

Reply auth_status(const Host& host, const StatusRequest& request);

struct LogoutRequest {
    bool all = false;
    SQUADS_FIELDS(all)
};

Reply log_out(const Host& host, const LogoutRequest& request);

}  // namespace squads::credentials
