#include "routes.hpp"

#include <fmt/format.h>

namespace squads::console {
namespace {

enum class Kind {
    Text,
    Name,  // Text that an operation may take for a path.
    Flag,
    Count,
    Amount,
    List,
    Any
};
SQUADS_ENUM(Kind, "text", "name", "flag", "count", "amount", "list", "any")

struct Route {
    // "GET runs/:run". A segment `:key` is a name for the request, and `*key` is all that are left.
    std::string route;
    std::string operation;
    std::map<std::string, Kind> takes;  // From the query or the body.
    Json sets = Json::object();
    SQUADS_FIELDS(route, operation, takes, sets)
};

const std::vector<Route>& routes() {
    static const auto all = from_text<std::vector<Route>>(
#include "routes.json.inc"
    );
    return all;
}

// The path's names by key, if it is this route's.
std::optional<web::Fields> match(const Route& route, const web::Request& request) {
    const size_t space = route.route.find(' ');
    if (route.route.compare(0, space, is_read(request) ? "GET" : request.method) != 0) {
        return std::nullopt;
    }
    web::Fields names;
    auto segment = request.path.begin() + 1;
    for (const std::string_view part :
         split(std::string_view(route.route).substr(space + 1), '/')) {
        if (segment == request.path.end() ||
            (part != *segment && !part.starts_with(':') && !part.starts_with('*'))) {
            return std::nullopt;
        }
        const auto end = part.starts_with('*') ? request.path.end() : segment + 1;
        if (part.starts_with(':') || part.starts_with('*')) {
            names[std::string(part.substr(1))] = fmt::to_string(fmt::join(segment, end, "/"));
        }
        segment = end;
    }
    return segment == request.path.end() ? std::optional(names) : std::nullopt;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    std::error_code error;
    const fs::path steps =
        fs::weakly_canonical(path, error).lexically_relative(fs::weakly_canonical(folder));
    return error == std::errc::filename_too_long || (!steps.empty() && *steps.begin() != "..");
}

// A name may begin with its kind, as in "recipe:ci.json".
void confine(const Places& places, const std::string& name) {
    for (const fs::path path : {name, name.substr(name.find(':') + 1)}) {
        const fs::path meant = places.current / path;
        if (name.find('\0') != std::string::npos || std::ranges::count(path, "..") > 0 ||
            !(is_within(meant, places.project) || is_within(meant, places.workspace))) {
            throw web::Refusal(
                403, {"outside_project", fmt::format("'{}' leads out of the project", name)});
        }
    }
}

// What it should have been, or null.
const char* fault_of(const Json& value, Kind kind) {
    constexpr std::uint64_t largest_count = 1'000'000'000;
    switch (kind) {
        case Kind::Text:
        case Kind::Name:
            return value.is_string() ? nullptr : "text";
        case Kind::Flag:
            return value.is_boolean() ? nullptr : "true or false";
        case Kind::Count:
            return value.is_number_unsigned() && value <= largest_count ? nullptr
                                                                        : "a whole number from 0";
        case Kind::Amount:
            return value.is_number() && value > 0 ? nullptr : "a number above 0";
        case Kind::List:
            return value.is_array() && std::ranges::all_of(value, &Json::is_string)
                       ? nullptr
                       : "an array of texts";
        case Kind::Any:
            break;
    }
    return nullptr;
}

Kind kind_of(const Route& route, const std::string& key) {
    const auto found = route.takes.find(key);
    if (found == route.takes.end()) {
        const auto keys = std::views::keys(route.takes);
        throw invalid("usage", fmt::format("this request has no field '{}'", clip(key, 100)),
                      suggest(key, {keys.begin(), keys.end()}));
    }
    return found->second;
}

Json fields_in(const std::string& body) {
    constexpr int deepest = 64;
    bool too_deep = false;
    const auto shallow = [&](int depth, Json::parse_event_t, const Json&) {
        too_deep |= depth > deepest;
        return !too_deep;
    };
    Json fields = body.empty() ? Json::object() : Json::parse(body, shallow, false);
    if (too_deep || !fields.is_object()) {
        throw invalid("usage", too_deep ? "the request is nested deeper than the limit of 64"
                                        : "the request's body is not a JSON object");
    }
    return fields;
}

Json request_for(const Places& places, const Route& route, const web::Fields& query, Json fields) {
    for (const auto& [key, text] : query) {
        if (key != "t") {
            const Kind kind = kind_of(route, key);
            fields[key] = kind == Kind::Flag || kind == Kind::Count || kind == Kind::Amount
                              ? parse_json_if_any(text)
                              : Json(text);
        }
    }
    for (const auto& [key, value] : fields.items()) {
        const Kind kind = kind_of(route, key);
        if (const char* wanted = fault_of(value, kind)) {
            throw invalid("usage", fmt::format("'{}' must be {}", key, wanted));
        }
        if (kind == Kind::Name) {
            confine(places, value);
        }
    }
    fields.update(route.sets);
    return fields;
}

}  // namespace

void confine_run(const Host& host, const std::string& run) {
    if (run.empty() || host.get<bool>("journal.has", {{"id", run}})) {
        return;
    }
    const Json found =
        host.call("journal.runs", {{"prefix", run}, {"all", true}, {"limit", 1}}).data;
    if (!found.empty() && found[0]["id"] == run) {
        throw web::Refusal(
            403, {"outside_project",
                  fmt::format("the run {} belongs to {}", run, found[0].value("project", "")),
                  "Open a console there."});
    }
}

Call call_for(const Host& host, const web::Request& request, const std::string& body) {
    const Places& places = host.places();
    for (const Route& route : routes()) {
        if (const std::optional<web::Fields> names = match(route, request)) {
            Json fields = request_for(places, route, request.query, fields_in(body));
            for (const auto& [key, name] : *names) {
                confine(places, name);
                fields[key] = name;
            }
            confine_run(host, fields.value("run", fields.value("team", "")));
            return {route.operation, std::move(fields)};
        }
    }
    throw invalid("unknown_route",
                  fmt::format("there is no {} /{}", request.method, fmt::join(request.path, "/")));
}

}  // namespace squads::console
