#include "site.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <squads/support/random.hpp>

#include "routes.hpp"
#include "stream.hpp"

namespace squads::console {
namespace {

web::Refusal unauthorized() {
    return {401,
            {"unauthorized", "this request has no valid token",
             "Open the address that `squads console` printed."}};
}

// EventSource sends the header when it connects again, and keeps the query of the first time.
std::int64_t last_seen(const web::Request& request) {
    std::string_view given = web::field(request.headers, "last-event-id");
    given = given.empty() ? web::field(request.query, "after") : given;
    const Json number = parse_json_if_any(given.empty() ? "0" : given);
    if (!number.is_number_unsigned()) {
        throw invalid("usage", "an event's id is a whole number");
    }
    return number;
}

}  // namespace

const std::string_view security_headers =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

Site::Site(const Places& places, std::string token, std::string pass)
    : places_(places), token_(std::move(token)), pass_(std::move(pass)), changes_(places.state) {}

void Site::attend(web::Connection& connection, const Host& host, Row& warnings) {
    const Visit visit{connection, host, warnings};
    connection.serve([&](const web::Request& request) { return answer(visit, request); });
}

std::optional<web::Response> Site::answer(const Visit& visit, const web::Request& request) {
    if (!request.is_local()) {
        throw web::Refusal(403,
                           {"forbidden", "the console answers only its own page, at localhost"});
    }
    const Row& path = request.path;
    if (path == Row{"healthz"}) {
        return web::Response{.body = R"({"ok":true})"};
    }
    if (path == Row{"session"} && request.method == "POST") {
        return redeem(request);
    }
    if (path.empty() || path[0] != "api") {
        return page_file(request);
    }
    if (!is_same_secret(request.bearer(), token_) &&
        !is_same_secret(web::field(request.query, "t"), token_)) {
        throw unauthorized();
    }
    const bool of_run = path.size() == 4 && path[1] == "runs";
    if (request.method == "GET" && path.back() == "stream" && (of_run || path.size() == 2)) {
        stream(visit, request, of_run ? path[2] : "");
        return std::nullopt;
    }
    return call(visit, request);
}

// Any path but an asset's is one of the page's views.
web::Response Site::page_file(const web::Request& request) const {
    static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                          {".js", "text/javascript; charset=utf-8"},
                                                          {".css", "text/css; charset=utf-8"},
                                                          {".txt", "text/plain; charset=utf-8"},
                                                          {".svg", "image/svg+xml"},
                                                          {".woff2", "font/woff2"}};
    const fs::path folder = places_.data / "console";
    const bool is_asset = !request.path.empty() && request.path[0] == "assets";
    const std::string name = is_asset ? request.path.back() : "index.html";
    const auto type = types.find(fs::path(name).extension());
    if (!is_read(request) || !is_plain_name(name) || type == types.end() ||
        !is_file(folder / name)) {
        throw invalid("unknown_route", "there is no such file");
    }
    return {.type = type->second, .body = read_file(folder / name)};
}

web::Response Site::redeem(const web::Request& request) {
    const std::scoped_lock lock(pass_mutex_);
    if (!is_same_secret(request.bearer(), pass_)) {
        throw unauthorized();
    }
    pass_.clear();
    return {.body = to_text(Json{{"token", token_}})};
}

web::Response Site::call(const Visit& visit, const web::Request& request) {
    const Call call = call_for(visit.host, request, visit.connection.body());
    visit.warnings.clear();
    Reply reply = visit.host.call(call.operation, call.request);
    while (reply.then && !reply.follow) {
        reply = visit.host.call(reply.then->operation, reply.then->request);
    }
    if (reply.follow) {
        reply.data = visit.host.call("journal.summary", {{"id", reply.follow->run}}).data;
    }
    Json document{{"failed", reply.failed}, {"warnings", visit.warnings}};
    document["data"] = std::move(reply.data);
    if (!is_read(request)) {
        document["view"] = reply.view;
        changes_.announce();
    }
    return {.body = to_text(document)};
}

void Site::stream(const Visit& visit, const web::Request& request, const std::string& run) {
    confine_run(visit.host, run);
    Stream stream(visit.host, visit.connection, changes_, run, last_seen(request));
    // Requests come first. On Linux this is the thread's own priority, and it ends with the stream.
    constexpr int humbler = 5;
    ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + humbler);
    stream.serve();
}

}  // namespace squads::console
