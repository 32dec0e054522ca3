#include "otlp.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <squads/error.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/node.hpp>

namespace squads::bridge {
namespace {

// Every value as text: the protocol lets a number be a string, and so do some senders.
using Attributes = std::map<std::string, std::string>;

std::string scalar_text(Node value) {
    return value.json().is_number() ? to_text(value.json()) : value.text();
}

Attributes with_attributes(Attributes inherited, Node owner) {
    for (const auto& [index, attribute] : owner["attributes"].entries()) {
        for (const auto& [kind, value] : attribute["value"].entries()) {
            inherited[attribute["key"].text()] = scalar_text(value);
        }
    }
    return inherited;
}

std::optional<double> amount_in(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() && number >= 0 && number < 1e19
               ? std::optional(number)
               : std::nullopt;
}

std::int64_t time_of(Node record, Attributes& attributes) {
    for (const char* key : {"timeUnixNano", "observedTimeUnixNano"}) {
        if (const double nanoseconds = amount_in(scalar_text(record[key])).value_or(0);
            nanoseconds > 0) {
            return std::llround(nanoseconds / 1e6);
        }
    }
    return parse_iso_time(attributes["event.timestamp"]).value_or(0);
}

std::optional<ReportedCall> call_in(Node record, Attributes& attributes) {
    bool sound = !attributes["input_tokens"].empty() || !attributes["output_tokens"].empty();
    const auto count = [&](const char* key) {
        const std::optional<double> number = amount_in(attributes[key]);
        sound &= number || attributes[key].empty();
        return static_cast<std::int64_t>(std::min(number.value_or(0), 1e12));
    };
    ReportedCall call;
    call.session = attributes["session.id"];
    call.folder = attributes["squads.project"];
    call.squad = attributes["squads.squad"];
    call.agent = attributes["squads.agent"];
    call.backend = "claude";
    call.model = attributes["model"];
    call.at = time_of(record, attributes);
    call.tokens = {count("input_tokens"), count("output_tokens"), count("cache_creation_tokens"),
                   count("cache_creation_1h_tokens"), count("cache_read_tokens")};
    call.tokens.cache_write_hour = std::min(call.tokens.cache_write_hour, call.tokens.cache_write);
    // Behind a gateway there is no request id, and the sequence begins again at each resume.
    call.id = fmt::format("{} {} {} {}", call.at, attributes["event.sequence"],
                          attributes["request_id"], to_text(Json(call.tokens)));
    return sound && call.at > 0 && !call.session.empty() ? std::optional(call) : std::nullopt;
}

void read_record(Node record, const Attributes& of_resource, Logs& logs) {
    Attributes attributes = with_attributes(of_resource, record);
    constexpr std::string_view event = "claude_code.api_request";
    if (record["body"]["stringValue"] != event && record["eventName"] != event &&
        attributes["event.name"] != "api_request") {
        return;
    }
    if (std::optional<ReportedCall> call = call_in(record, attributes)) {
        logs.calls.push_back(std::move(*call));
    } else {
        ++logs.rejected;
    }
}

}  // namespace

Logs read_logs(const Json& document) {
    const Node resources = Node(document)["resourceLogs"];
    if (!document.empty() && !resources.json().is_array()) {
        throw invalid("bad_logs", "the body has no list of 'resourceLogs'");
    }
    Logs logs;
    for (const auto& [first, resource] : resources.entries()) {
        Attributes shared = with_attributes({}, resource["resource"]);
        // Each record gets a copy, so what no call needs is dropped.
        std::erase_if(shared, [](const auto& attribute) {
            return attribute.first != "session.id" && attribute.first != "squads.project" &&
                   attribute.first != "squads.squad" && attribute.first != "squads.agent";
        });
        for (const auto& [second, scope] : resource["scopeLogs"].entries()) {
            for (const auto& [third, record] : scope["logRecords"].entries()) {
                read_record(record, shared, logs);
            }
        }
    }
    return logs;
}

}  // namespace squads::bridge
