#include <squads/service.hpp>
#include <squads/support/http.hpp>

#include "entry.hpp"

namespace squads::services {
namespace {

// The `check` of a service.json.
struct Check {
    std::string path;
    std::string body;  // If there is one, it is posted.
    std::string key;   // The answer must be a JSON object that has it.
    SQUADS_FIELDS(path, body, key)
};

http::Request request_for(const service::Probe& probe, const Check& check) {
    http::Request request;
    request.url = probe.address.substr(0, probe.address.find_last_not_of('/') + 1) + check.path;
    request.headers.emplace_back("Accept", "application/json");
    if (!check.body.empty()) {
        request.method = "POST";
        request.headers.emplace_back("Content-Type", "application/json");
        request.body = check.body;
    }
    request.timeout = request.connect_timeout = std::chrono::milliseconds(probe.timeout_ms);
    request.retry.attempts = 1;
    return request;
}

}  // namespace

service::Verdict probe_http(const service::Probe& probe, const char* facts) {
    using enum service::State;
    const auto check = parse_json(facts).at("check").get<Check>();
    try {
        const http::Response response = http::send(request_for(probe, check));
        if (!response.ok()) {
            return {Unhealthy,
                    fmt::format("{} answers with status {}", check.path, response.status)};
        }
        if (!check.key.empty() && !parse_json_if_any(response.body).contains(check.key)) {
            return {Unhealthy, fmt::format("the answer to {} has no '{}': is it another server?",
                                           check.path, check.key)};
        }
        return {Healthy};
    } catch (const Error& error) {
        const Problem& problem = error.problem();
        if (problem.code == "timeout") {
            return {Silent};
        }
        return {problem.code == "network" ? Stopped : Unhealthy, problem.message};
    }
}

}  // namespace squads::services
