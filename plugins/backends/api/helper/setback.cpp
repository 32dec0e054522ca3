#include "setback.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

namespace squads::api {
namespace {

using std::chrono::milliseconds;

// A longer wait is the host's business: it can turn to another backend.
constexpr milliseconds longest_wait{90'000};

std::optional<milliseconds> length_in(const std::string& text, double unit_ms) {
    const double number = std::strtod(text.c_str(), nullptr);
    if (!(number > 0 && number < 1e9)) {
        return std::nullopt;
    }
    return milliseconds(static_cast<std::int64_t>(std::ceil(number * unit_ms)));
}

std::optional<milliseconds> wait_asked_by(const http::Response& response, Node error) {
    for (const auto& [position, detail] : error["details"].entries()) {
        if (detail["retryDelay"].exists()) {
            return length_in(detail["retryDelay"].text(), 1000);
        }
    }
    const std::optional<milliseconds> exact = length_in(response.header("retry-after-ms"), 1);
    return exact ? exact : http::retry_after(response);
}

// A server may quote the key that it refuses.
Setback classify(const Settings& settings, int status, Node error, std::string_view otherwise) {
    std::string words = error.json().is_string() ? error.text() : error["message"].text();
    words = words.empty() ? one_line(otherwise) : words;
    if (const std::string& code = error["code"].text(); !code.empty()) {
        words += fmt::format(" [{}]", code);
    }
    if (settings.key.size() >= 8) {
        words = replace_all(std::move(words), settings.key, "[the key]");
    }
    Setback setback{provider_failure(status, clip(words, 1000),
                                     fmt::format("Check the key in {}.", settings.key_variable)),
                    status};
    if (status == 413) {
        setback.failure = provider_failure(status, "prompt is too long", "");
    }
    const FailureKind kind = setback.failure.kind;
    setback.passes = kind == FailureKind::RateLimit || kind == FailureKind::Outage || status == 408;
    if (kind == FailureKind::Model) {
        setback.failure.message +=
            fmt::format(" (asked {} for {})", http::parse_url(settings.url).origin, settings.model);
    }
    return setback;
}

}  // namespace

Setback setback_of(const Settings& settings, const http::Response& response) {
    const Json parsed = parse_json_if_any(response.body);
    const Node body(parsed.is_array() && !parsed.empty() ? parsed[0] : parsed);
    const Node error = body["error"].exists() ? body["error"] : body;
    const bool is_page = trim(response.body).starts_with('<');
    Setback setback = classify(settings, response.status, error, is_page ? "" : response.body);
    setback.wait = wait_asked_by(response, error);
    Failure& failure = setback.failure;
    // Gemini words a limit for one minute like a quota that is used up.
    if (const std::string details = to_text(error["details"].json());
        failure.kind == FailureKind::Quota && details.find("PerMinute") != std::string::npos &&
        details.find("PerDay") == std::string::npos) {
        failure = provider_failure(response.status, "the limit for this minute is reached", "");
        setback.passes = true;
    }
    if (setback.wait > longest_wait && (setback.passes || failure.kind == FailureKind::Quota)) {
        setback.passes = false;
        if (response.status == 429) {
            failure.kind = FailureKind::Quota;
            failure.resets_at = now_ms() + setback.wait->count();
        }
    }
    setback.passes &= response.header("x-should-retry") != "false";
    return setback;
}

Setback setback_of(const Settings& settings, Node error) {
    static const std::map<std::string, int> statuses{
        {"overloaded_error", 529}, {"api_error", 500},        {"server_error", 500},
        {"timeout_error", 504},    {"rate_limit_error", 429}, {"rate_limit_exceeded", 429},
        {"billing_error", 402}};
    auto status = static_cast<int>(std::min<std::int64_t>(error["code"].count(), 599));
    for (const char* key : {"type", "code"}) {
        const auto known = statuses.find(error[key].text());
        status = known == statuses.end() ? status : known->second;
    }
    return classify(settings, status, error, to_text(error.json()));
}

Setback setback_of(const Settings& settings, const Error& error) {
    const Problem& problem = error.problem();
    if (problem.code == "network" || problem.code == "timeout") {
        return {.failure = {FailureKind::Outage, problem.message, problem.hint}, .passes = true};
    }
    const bool is_keys = problem.code == "bad_header";
    return {.failure = {is_keys ? FailureKind::Auth : FailureKind::Error, problem.message,
                        fmt::format("Check {}.", is_keys ? settings.key_variable
                                                         : settings.provider->url_variable)}};
}

}  // namespace squads::api
