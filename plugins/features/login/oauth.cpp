#include "oauth.hpp"

#include <fmt/format.h>

#include <boost/beast/core/detail/base64.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/http.hpp>
#include <squads/support/node.hpp>
#include <thread>

namespace squads::login {
namespace {

constexpr std::int64_t usual_interval_ms = 5000;
constexpr std::int64_t slow_down_ms = 5000;

struct Outcome {
    Json body;
    std::string error;  // OAuth's word for it.
};

// Empty fields are left out. An answer that is neither a success nor an OAuth error is thrown.
Outcome post(const std::string& url, http::Pairs fields) {
    std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
    http::Request request{.method = "POST", .url = url};
    request.headers = {{"Content-Type", "application/x-www-form-urlencoded"},
                       {"Accept", "application/json"}};
    request.body = http::form(fields);
    request.max_bytes = 1 << 20;
    const http::Response response = http::send(request);
    Outcome outcome;
    if (response.status < 500 && trim(response.body).starts_with('{')) {
        outcome.body = http::json_of(request, response);
        outcome.error = Node(outcome.body)["error"].text();
    }
    if (!response.ok() && outcome.error.empty()) {
        throw http::failure(request, response);
    }
    return outcome;
}

Error refusal(const std::string& issuer, const Outcome& outcome) {
    const std::string& words = Node(outcome.body)["error_description"].text();
    const bool is_clients =
        outcome.error == "invalid_client" || outcome.error == "unauthorized_client";
    return failed("rejected",
                  fmt::format("{} refused the sign-in: {}{}", issuer, clip(outcome.error, 60),
                              words.empty() ? "" : " (" + clip(words, 300) + ")"),
                  is_clients
                      ? "Ask whoever keeps the registry for its client id, and give --client-id."
                      : "");
}

// Some servers write numbers as text.
std::int64_t seconds_in_ms(Node seconds) {
    const double number =
        seconds.text().empty() ? seconds.number() : std::strtod(seconds.text().c_str(), nullptr);
    return number > 0 ? std::llround(1000 * std::min(number, 1e9)) : 0;
}

std::string name_in(Node claims) {
    for (const char* key : {"email", "preferred_username", "name", "sub"}) {
        if (!claims[key].text().empty()) {
            return clip(printable_line(claims[key].text()), 200);
        }
    }
    return {};
}

// It came straight from the issuer and is only shown, so its signature is not checked.
std::string name_in_id_token(const std::string& token) {
    namespace base64 = boost::beast::detail::base64;
    const std::vector<std::string_view> parts = split(token, '.');
    const std::string coded =
        parts.size() == 3 ? replace_all(replace_all(std::string(parts[1]), "-", "+"), "_", "/")
                          : "";
    std::string claims(coded.size() + 3, '\0');
    claims.resize(base64::decode(claims.data(), coded.data(), coded.size()).first);
    const Json parsed = parse_json_if_any(claims);
    return name_in(Node(parsed));
}

// A server that does not rotate its refresh tokens sends none with a refresh.
Credential with_tokens(Credential credential, Node tokens) {
    credential.secret = tokens["access_token"].text();
    if (credential.secret.empty() ||
        (tokens["token_type"].exists() && fold_case(tokens["token_type"].text()) != "bearer")) {
        throw failed("rejected",
                     fmt::format("{} gave no bearer token", detail_of(credential, "issuer")));
    }
    const std::int64_t lifetime = seconds_in_ms(tokens["expires_in"]);
    credential.details["renewedAt"] = format_iso_time(now_ms());
    credential.details["expiresAt"] = lifetime > 0 ? format_iso_time(now_ms() + lifetime) : "";
    if (const std::string& renewal = tokens["refresh_token"].text(); !renewal.empty()) {
        credential.details["refreshToken"] = renewal;
    }
    if (credential.user.empty()) {
        credential.user = name_in_id_token(tokens["id_token"].text());
    }
    std::erase_if(credential.details, [](const auto& detail) { return detail.second.empty(); });
    return credential;
}

// The user may be halfway through signing in, so a server that is away for a moment is waited for.
Outcome poll(const Pending& pending) {
    try {
        return post(pending.authority.token_endpoint,
                    {{"grant_type", "urn:ietf:params:oauth:grant-type:device_code"},
                     {"device_code", pending.device_code},
                     {"client_id", pending.client_id},
                     {"resource", pending.authority.resource}});
    } catch (const Error& error) {
        const Row passing{"network", "timeout", "server", "rate_limited"};
        if (std::ranges::count(passing, error.problem().code) == 0) {
            throw;
        }
        return {.error = "slow_down"};
    }
}

}  // namespace

Pending begin_sign_in(const std::string& origin, const std::string& client_id,
                      const Authority& authority) {
    const Outcome outcome = post(
        authority.device_endpoint,
        {{"client_id", client_id}, {"scope", authority.scope}, {"resource", authority.resource}});
    if (!outcome.error.empty()) {
        throw refusal(authority.issuer, outcome);
    }
    const Node given(outcome.body);
    Pending pending{origin, client_id, authority, given["device_code"].text(),
                    given["user_code"].text()};
    pending.address =
        given[given["verification_uri"].exists() ? "verification_uri" : "verification_url"].text();
    pending.direct_address = given["verification_uri_complete"].text();
    const std::int64_t lifetime = seconds_in_ms(given["expires_in"]);
    const std::int64_t interval = seconds_in_ms(given["interval"]);
    pending.expires_at = now_ms() + lifetime;
    pending.interval_ms = interval == 0 ? usual_interval_ms : interval;
    if (pending.device_code.empty() || pending.user_code.empty() || pending.address.empty() ||
        lifetime == 0) {
        throw failed("rejected", fmt::format("{} gave no usable device code", authority.issuer));
    }
    return pending;
}

Credential await_sign_in(const Pending& pending) {
    const Authority& authority = pending.authority;
    for (std::int64_t interval = pending.interval_ms; now_ms() < pending.expires_at;) {
        std::this_thread::sleep_for(
            std::chrono::milliseconds(std::min(interval, pending.expires_at - now_ms())));
        const Outcome outcome = poll(pending);
        if (outcome.error.empty()) {
            Credential credential{.service = service, .origin = pending.origin};
            credential.details = {{"issuer", authority.issuer},
                                  {"clientId", pending.client_id},
                                  {"resource", authority.resource},
                                  {"tokenEndpoint", authority.token_endpoint},
                                  {"revocationEndpoint", authority.revocation_endpoint},
                                  {"userinfoEndpoint", authority.userinfo_endpoint}};
            return with_tokens(std::move(credential), Node(outcome.body));
        }
        if (outcome.error == "access_denied") {
            throw failed("denied", "the sign-in was declined", "Run `squads login` to try again.");
        }
        if (outcome.error == "expired_token") {
            break;
        }
        if (outcome.error != "authorization_pending" && outcome.error != "slow_down") {
            throw refusal(authority.issuer, outcome);
        }
        interval += outcome.error == "slow_down" ? slow_down_ms : 0;
    }
    throw failed("expired", "the code ran out before the sign-in was confirmed",
                 "Run `squads login` for a new one.");
}

Credential refreshed(Credential credential) {
    const Outcome outcome = post(detail_of(credential, "tokenEndpoint"),
                                 {{"grant_type", "refresh_token"},
                                  {"refresh_token", detail_of(credential, "refreshToken")},
                                  {"client_id", detail_of(credential, "clientId")},
                                  {"resource", detail_of(credential, "resource")}});
    const Row endings{"invalid_grant", "invalid_client", "unauthorized_client", "access_denied"};
    if (!outcome.error.empty() && std::ranges::count(endings, outcome.error) == 0) {
        throw failed("rejected",
                     fmt::format("the login to {} could not be renewed ({})", credential.origin,
                                 clip(outcome.error, 60)),
                     "Try again later. If it goes on, sign in again with `squads login`.");
    }
    if (!outcome.error.empty()) {
        throw failed("auth",
                     fmt::format("the login to {} has ended ({})", credential.origin,
                                 clip(outcome.error, 60)),
                     "Sign in again with `squads login`.");
    }
    return with_tokens(std::move(credential), Node(outcome.body));
}

// A token that is bound to the registry is good for nothing else.
std::optional<std::string> ask_who(const Credential& credential) {
    http::Request request{.url = detail_of(credential, "userinfoEndpoint")};
    if (request.url.empty() || !detail_of(credential, "resource").empty()) {
        return "";
    }
    request.credentials = http::bearer(credential.secret);
    const http::Response response = http::send(request);
    if (response.status == 401) {
        return std::nullopt;
    }
    if (!response.ok()) {
        throw http::failure(request, response);
    }
    const Json claims = http::json_of(request, response);
    return name_in(Node(claims));
}

bool revoke(const Credential& credential) {
    const std::string endpoint = detail_of(credential, "revocationEndpoint");
    bool revoked = false;
    for (const auto& [kind, token] :
         http::Pairs{{"refresh_token", detail_of(credential, "refreshToken")},
                     {"access_token", credential.secret}}) {
        if (!endpoint.empty() && !token.empty()) {
            revoked |= post(endpoint, {{"token", token},
                                       {"token_type_hint", kind},
                                       {"client_id", detail_of(credential, "clientId")}})
                           .error.empty();
        }
    }
    return revoked;
}

std::string detail_of(const Credential& credential, const std::string& name) {
    const auto found = credential.details.find(name);
    return found == credential.details.end() ? "" : found->second;
}

std::optional<std::int64_t> expiry_of(const Credential& credential) {
    return parse_iso_time(detail_of(credential, "expiresAt"));
}

}  // namespace squads::login
