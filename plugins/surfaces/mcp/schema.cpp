#include "schema.hpp"

#include <fmt/format.h>

#include <cmath>
#include <squads/support/text.hpp>

namespace squads::mcp {
namespace {

Error misfit(const std::string& path, std::string_view expected, std::string hint = {}) {
    return invalid("usage", fmt::format("'{}' must be {}", path, expected), std::move(hint));
}

Json fit_object(const Json& schema, const Json& value, const std::string& path) {
    if (!value.is_object()) {
        throw misfit(path, "an object");
    }
    const std::string prefix = path.empty() ? "" : path + ".";
    const Json& properties = schema.at("properties");
    Json fitted = Json::object();
    for (const auto& [key, member] : value.items()) {
        if (!properties.contains(key)) {
            std::vector<std::string> known;
            for (const auto& property : properties.items()) {
                known.push_back(property.key());
            }
            const std::string shown = clip(key, 100);
            throw invalid("usage", fmt::format("there is no argument '{}{}'", prefix, shown),
                          suggest(shown, known));
        }
        if (!member.is_null()) {
            fitted[key] = fit_to(properties[key], member, prefix + key);
        }
    }
    for (const std::string& key : schema.value("required", std::vector<std::string>())) {
        const Json member = fitted.value(key, Json(""));
        if (member.is_string() && member.get_ref<const std::string&>().empty()) {
            throw invalid("usage", fmt::format("'{}{}' is missing", prefix, key));
        }
    }
    return fitted;
}

Json fit_array(const Json& schema, const Json& value, const std::string& path) {
    if (!value.is_array()) {
        throw misfit(path, "a list");
    }
    Json fitted = Json::array();
    for (const Json& item : value) {
        fitted.push_back(
            fit_to(schema.at("items"), item, fmt::format("{}[{}]", path, fitted.size())));
    }
    return fitted;
}

Json fit_string(const Json& schema, const Json& value, const std::string& path) {
    if (!value.is_string()) {
        throw misfit(path, "a string");
    }
    const auto& text = value.get_ref<const std::string&>();
    if (text.find('\0') != std::string::npos) {
        throw misfit(path, "text without NUL characters");
    }
    const auto choices = schema.value("enum", std::vector<std::string>());
    if (!choices.empty() && std::ranges::count(choices, text) == 0) {
        throw misfit(path, "one of its choices", suggest(clip(text, 100), choices));
    }
    return value;
}

// Every number's schema has both bounds.
Json fit_number(const Json& schema, const Json& value, const std::string& path) {
    const bool whole = schema.at("type") == "integer";
    const double least = schema.at("minimum");
    const double most = schema.at("maximum");
    const double number = value.is_number() ? value.get<double>() : least - 1;
    if (number < least || number > most || (whole && number != std::floor(number))) {
        throw misfit(path,
                     fmt::format("a {}number from {} to {}", whole ? "whole " : "", least, most));
    }
    return whole ? Json(static_cast<std::int64_t>(number)) : value;
}

}  // namespace

Json fit_to(const Json& schema, const Json& value, const std::string& path) {
    const std::string type = schema.at("type");
    if (type == "object") {
        return fit_object(schema, value, path);
    }
    if (type == "array") {
        return fit_array(schema, value, path);
    }
    if (type == "string") {
        return fit_string(schema, value, path);
    }
    if (type == "boolean") {
        return value.is_boolean() ? value : throw misfit(path, "true or false");
    }
    return fit_number(schema, value, path);
}

}  // namespace squads::mcp
