#include <curl/curl.h>
#include <fmt/format.h>

#include <boost/beast/core/detail/base64.hpp>
#include <charconv>
#include <squads/support/format.hpp>
#include <squads/support/http.hpp>
#include <squads/support/node.hpp>
#include <squads/support/text.hpp>

namespace squads::http {
namespace {

namespace base64 = boost::beast::detail::base64;

std::optional<std::int64_t> whole_number(std::string_view text) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// A server may quote what it was sent.
std::string without_credentials(std::string text, const Request& request) {
    for (const auto& [name, value] : request.credentials) {
        std::vector secrets{value.substr(value.rfind(' ') + 1)};
        if (value.starts_with("Basic ")) {
            std::string pair(secrets[0].size(), '\0');
            pair.resize(base64::decode(pair.data(), secrets[0].data(), secrets[0].size()).first);
            secrets.push_back(pair.substr(pair.find(':') + 1));
        }
        for (const std::string& secret : secrets) {
            text = secret.empty() ? text : replace_all(std::move(text), secret, "••••");
        }
    }
    return text;
}

void collect_words(Node node, int depth, std::vector<std::string>& words) {
    if (!node.text().empty()) {
        words.push_back(node.text());
    } else if (depth > 0 && !node["message"].text().empty()) {
        words.push_back(node["message"].text());
    } else if (depth < 2) {
        for (const auto& [key, item] : node.entries()) {
            collect_words(item, depth + 1, words);
        }
    }
}

std::string servers_words(const Request& request, const Response& response) {
    const Json body = parse_json_if_any(response.body);
    std::vector<std::string> words;
    if (body.is_object()) {
        for (const char* key :
             {"message", "error", "error_description", "errorMessages", "errors"}) {
            const Node said = Node(body)[key];
            collect_words(said, said.json().is_object() && said["message"].exists() ? 1 : 0, words);
        }
    } else if (response.header("content-type").starts_with("text/plain")) {
        words.emplace_back(first_line(trim(response.body)));
    }
    const std::string text = without_credentials(fmt::to_string(fmt::join(words, "; ")), request);
    return text.empty() ? "" : ": " + clip(printable_line(one_line(text)), 400);
}

std::string who_answered(const Request& request, const Response& response) {
    const Url asked = parse_url(request.url);
    const std::string name = request.service.empty() ? asked.host : request.service;
    const Url last = response.url.empty() ? asked : parse_url(response.url);
    return last.origin == asked.origin
               ? name
               : fmt::format("{}, to which {} redirected and which was given no credentials,",
                             last.origin, name);
}

Problem meaning_of(const Request& request, const Response& response) {
    const std::optional<std::chrono::milliseconds> wait = retry_after(response);
    const int status = response.status;
    if (status == 429 || (status == 403 && wait)) {
        return {"rate_limited", "is limiting requests",
                wait ? fmt::format("Try again in {}.", format_duration(wait->count()))
                     : "Try again later."};
    }
    const std::string path = clip(parse_url(request.url).path, 200);
    switch (status) {
        case 401:
            return {"auth",
                    request.credentials.empty() ? "wants credentials"
                                                : "did not accept the credentials",
                    "The token may be mistyped, revoked or out of date."};
        case 403:
            return {"forbidden", "refused access to " + path,
                    "The token may lack a scope, or its user a permission."};
        case 404:
            return {"not_found", "did not find " + path,
                    "Check the name. What the token may not see is not found either."};
        case 410:
            return {"gone", "no longer has " + path, "It has been deleted or turned off."};
        default:
            return status >= 500 ? Problem{"server", "has a fault of its own", "Try again later."}
                                 : Problem{"rejected", "rejected the request"};
    }
}

}  // namespace

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

Error failure(const Request& request, const Response& response) {
    const Problem meaning = meaning_of(request, response);
    return failed(meaning.code,
                  fmt::format("{} {} (HTTP {}){}", who_answered(request, response), meaning.message,
                              response.status, servers_words(request, response)),
                  meaning.hint);
}

Json json_of(const Request& request, const Response& response) {
    // Copying and printing JSON recurse, so a server must not choose how deep they go.
    constexpr int deepest = 200;
    bool too_deep = false;
    Json body = Json::parse(
        response.body,
        [&](int depth, Json::parse_event_t, const Json&) {
            too_deep |= depth > deepest;
            return !too_deep;
        },
        false);
    if (!body.is_discarded() && !too_deep) {
        return body;
    }
    const std::string_view text = trim(response.body);
    const bool is_page = text.starts_with('<');
    throw failed("not_json",
                 fmt::format("{} answered with {} in place of JSON (HTTP {})",
                             who_answered(request, response),
                             is_page        ? "a web page, perhaps one to sign in on,"
                             : text.empty() ? "an empty page"
                                            : "unreadable text",
                             response.status),
                 is_page ? "Check the server's address and the token. A proxy or single sign-on "
                           "may be in the way."
                         : "Check the server's address, and try again.");
}

std::optional<std::chrono::milliseconds> retry_after(const Response& response) {
    const std::string after = response.header("retry-after");
    const std::time_t dated = curl_getdate(response.header("date").c_str(), nullptr);
    const std::int64_t now = dated > 0 ? dated : now_ms() / 1000;  // Its clock may not be ours.
    std::optional<std::int64_t> seconds = whole_number(after);
    if (const std::time_t until = curl_getdate(after.c_str(), nullptr); !seconds && until > 0) {
        seconds = until - now;
    }
    if (!seconds && response.header("x-ratelimit-remaining") == "0") {
        seconds = std::max<std::int64_t>(
                      whole_number(response.header("x-ratelimit-reset")).value_or(now + 3600), 0) -
                  now;
    }
    if (!seconds) {
        return std::nullopt;
    }
    return std::chrono::seconds(std::clamp<std::int64_t>(*seconds, 0, 365 * 86'400L));
}

std::optional<std::string> link_of(const Response& response, std::string_view relation) {
    const std::string header = response.header("link");
    for (const std::string_view link : split(header, '<')) {
        const size_t end = link.find('>');
        const size_t rel = link.find("rel=", end);
        if (rel == std::string_view::npos) {
            continue;
        }
        std::string_view names = link.substr(rel + 4);
        names = names.substr(0, names.find_first_of(";,"));
        const std::string bare = replace_all(std::string(names), "\"", "");
        if (std::ranges::count(split(bare, ' '), relation) > 0) {
            return resolve(response.url, std::string(link.substr(0, end)));
        }
    }
    return std::nullopt;
}

Pairs bearer(const std::string& token) {
    return {{"Authorization", "Bearer " + token}};
}

Pairs basic(const std::string& user, const std::string& password) {
    const std::string pair = user + ":" + password;
    std::string encoded(base64::encoded_size(pair.size()), '\0');
    base64::encode(encoded.data(), pair.data(), pair.size());
    return {{"Authorization", "Basic " + encoded}};
}

}  // namespace squads::http
