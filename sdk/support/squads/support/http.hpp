// The one HTTP client (library squads-http). It loads libcurl, which takes 10 ms, so it stays out
// of plugins that quick commands call. Every function may be called from any thread.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <squads/error.hpp>

namespace squads::http {

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Response {
    int status = 0;
    std::map<std::string, std::string> headers;  // Names in lower case.
    std::string body;
    std::string url;  // After redirects.

    bool ok() const { return status >= 200 && status < 300; }
    std::string header(const std::string& name) const;  // Empty if there is none.
};

struct Retry {
    int attempts = 3;
    std::chrono::milliseconds first_wait{250};  // It doubles, where the server names no wait.
    std::chrono::seconds longest_wait{60};      // A server that asks for more is not waited for.
    // Set it for a POST that only reads. Otherwise a POST or PATCH is sent again only when it is
    // sure to have had no effect: it was rate limited, or no connection was made.
    bool harmless = false;
    std::function<void(int status, std::chrono::milliseconds wait)> on_wait;
};

struct Request {
    std::string method = "GET";
    std::string url;      // https, or http to a loopback address.
    std::string service;  // Who is asked, for errors: "Jira". The URL's host if empty.
    Pairs headers;
    // Headers that go only to the origin of `url`. A redirect elsewhere is followed without them,
    // and only by a GET or HEAD, as a body may be a secret too.
    Pairs credentials;
    std::string body;
    std::chrono::milliseconds connect_timeout{10'000};
    std::chrono::milliseconds timeout{30'000};  // For each attempt; 0 is no limit.
    std::chrono::seconds idle_timeout{0};       // Without a byte; 0 is no limit.
    size_t max_bytes = size_t{32} << 20;        // Of the body, once decompressed.
    // Takes the body of a 2xx answer as it arrives, in place of Response::body. What it throws ends
    // the transfer and is thrown on. Nothing is retried once it has been called.
    std::function<void(std::string_view)> on_body;
    Retry retry;
};

// Gives the last answer, whatever its status. Throws an Error with one of the codes bad_url,
// insecure_url, bad_header, network, timeout, too_large and redirect. No error holds a credential
// or the query of a URL.
Response send(const Request& request);

// What a status that is not 2xx means, with the server's own words if it gave some: one of the
// codes auth (401), forbidden (403), not_found, gone, rate_limited, rejected (other 4xx), server.
Error failure(const Request& request, const Response& response);

// Throws not_json for a sign-in page, an empty body or anything else that does not parse.
Json json_of(const Request& request, const Response& response);

Response fetch(const Request& request);   // send(), which throws failure() unless it is 2xx.
Json fetch_json(const Request& request);  // And then json_of().

// The wait that Retry-After (seconds or a date) or an exhausted X-RateLimit asks for.
std::optional<std::chrono::milliseconds> retry_after(const Response& response);

// The URL that the Link header gives for a relation such as "next", or nothing.
std::optional<std::string> link_of(const Response& response, std::string_view relation);

struct Url {
    std::string scheme;
    std::string host;    // In lower case.
    std::string origin;  // "https://host", with the port unless it is the scheme's own.
    std::string path;
    std::string query;
    bool loopback = false;
};

Url parse_url(const std::string& url);  // Throws bad_url.
std::string resolve(const std::string& base, const std::string& reference);
std::string escape(std::string_view text);  // For one segment of a path, or a value in a query.
std::string unescape(std::string_view text);
std::string form(const Pairs& fields);  // "a=1&b=2", for a query or a form's body.

Pairs bearer(const std::string& token);
Pairs basic(const std::string& user, const std::string& password);

}  // namespace squads::http
