#include "routes.hpp"

#include <fmt/format.h>

#include <charconv>
#include <squads/support/bridge_rows.hpp>
#include <squads/support/random.hpp>

#include "otlp.hpp"

namespace squads::bridge {
namespace {

using conversations::Capture;
using conversations::Filter;
using conversations::importance_named;
using conversations::Message;
using conversations::message_in;

constexpr std::int64_t most_rows = 10'000;
constexpr int deepest_nesting = 64;

// Not by the parser's callback, with which a list takes time by the square of its length.
bool is_too_deep(std::string_view json) {
    int depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < json.size() && depth <= deepest_nesting; ++at) {
        const char letter = json[at];
        if (letter == '"') {
            in_string = !in_string;
        } else if (letter == '\\') {
            ++at;
        } else if (!in_string) {
            depth += int{letter == '[' || letter == '{'} - int{letter == ']' || letter == '}'};
        }
    }
    return depth > deepest_nesting;
}

struct Visit {
    const Host& host;
    const web::Request& request;
    web::Connection& connection;

    std::string query(std::string_view name) const {
        return std::string(web::field(request.query, name));
    }

    std::int64_t number(std::string_view name, std::int64_t usual) const {
        const std::string_view text = web::field(request.query, name);
        const auto [end, error] = std::from_chars(text.begin(), text.end(), usual);
        if (!text.empty() && (error != std::errc() || end != text.end() || usual < 0)) {
            throw invalid("bad_value", fmt::format("'{}' is a whole number from 0", name));
        }
        return usual;
    }

    Json body() const;
};

Json Visit::body() const {
    const std::string encoding = fold_case(web::field(request.headers, "content-encoding"));
    if (find_folded(web::field(request.headers, "content-type"), "protobuf") != std::string::npos ||
        (!encoding.empty() && encoding != "identity")) {
        throw web::Refusal(415, {"not_json", "the bridge takes only JSON that is not compressed",
                                 "Set OTEL_EXPORTER_OTLP_PROTOCOL=http/json; in a collector, "
                                 "`encoding: json` and `compression: none`."});
    }
    const auto& text = connection.body();
    if (is_too_deep(text)) {
        throw invalid("too_deep", "the body is nested more than 64 deep");
    }
    Json document = parse_json_if_any(text);
    if (!document.is_object()) {
        throw invalid("not_json", "the body is not a JSON object");
    }
    return document;
}

Json take_logs(const Visit& visit) {
    Logs logs = read_logs(visit.body());
    try {
        if (!logs.calls.empty()) {
            visit.host.call("cost.record", ReportedCalls{std::move(logs.calls)});
        }
    } catch (const Error& error) {
        // Of the server's errors, exporters send again only after 502 to 504.
        throw web::Refusal(503, error.problem());
    }
    Json reply = Json::object();
    if (logs.rejected > 0) {
        reply["partialSuccess"]["rejectedLogRecords"] = std::to_string(logs.rejected);
        reply["partialSuccess"]["errorMessage"] =
            "an api_request needs a session.id, a time and counts of tokens";
    }
    return reply;
}

// Metrics and spans tell of the same calls as the logs do.
Json pass_over(const Visit& visit) {
    visit.body();
    return Json::object();
}

Json capture(const Visit& visit) {
    const Json document = visit.body();
    const Node body(document);
    Capture capture;
    if (!body["messages"].json().is_array()) {
        capture.messages.push_back(message_in(body, body["metadata"]));
    }
    for (const auto& [index, row] : body["messages"].entries()) {
        capture.messages.push_back(message_in(row, body["metadata"]));
    }
    return {{"status", "ok"}, {"queued", visit.host.call("conversations.capture", capture).data}};
}

Json rows_for(const Visit& visit, const std::string& text) {
    Filter filter;
    filter.text = text;
    filter.project = visit.query("project");
    filter.session = visit.query("session");
    filter.role = fold_case(visit.query("role"));
    filter.type = visit.query("type");
    filter.importance = importance_named(visit.query("importance"));
    filter.since = visit.number("since", 0);
    const std::int64_t limit = visit.number("limit", 20);
    filter.limit = static_cast<size_t>(limit == 0 ? most_rows : std::min(limit, most_rows));
    Json rows = Json::array();
    for (const Message& message :
         visit.host.get<std::vector<Message>>("conversations.find", filter)) {
        rows.push_back(row_of(message));
    }
    return rows;
}

Json search(const Visit& visit) {
    const std::string text = visit.query("q");
    if (trim(text).empty()) {
        throw invalid("usage", "the parameter 'q' is required");
    }
    const Json rows = rows_for(visit, text);
    return {{"query", text}, {"count", rows.size()}, {"results", rows}};
}

Json recent(const Visit& visit) {
    const Json rows = rows_for(visit, "");
    return {{"count", rows.size()}, {"conversations", rows}};
}

struct Route {
    std::string_view method;
    std::string_view path;
    Json (*answer)(const Visit&);
};

constexpr Route routes[] = {{"POST", "v1/logs", take_logs},
                            {"POST", "v1/metrics", pass_over},
                            {"POST", "v1/traces", pass_over},
                            {"POST", "api/conversations", capture},
                            {"GET", "api/conversations/search", search},
                            {"GET", "api/conversations/recent", recent}};

}  // namespace

web::Response answer(const Host& host, std::string_view token, const web::Request& request,
                     web::Connection& connection) {
    const std::string path = fmt::to_string(fmt::join(request.path, "/"));
    if (path == "health" && (request.method == "GET" || request.method == "HEAD")) {
        return {.body = R"({"status":"healthy","service":"squads-bridge"})"};
    }
    if (!is_same_secret(request.bearer(), token)) {
        throw web::Refusal(401, {"unauthorized", "the token is missing or wrong",
                                 "Send `Authorization: Bearer` and SQUADS_BRIDGE_TOKEN."});
    }
    const Route* route = std::ranges::find(routes, path, &Route::path);
    if (route == std::end(routes)) {
        throw invalid("unknown_route", "the bridge has no /" + clip(path, 100));
    }
    if (route->method != request.method) {
        throw web::Refusal(405, {"bad_method", fmt::format("/{} takes {}", path, route->method)});
    }
    return {.body = to_text(route->answer({host, request, connection}))};
}

}  // namespace squads::bridge
