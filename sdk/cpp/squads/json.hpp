// Converts plain structs and enums to and from the JSON that crosses the ABI.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// Inside a struct: names the members that travel. `cost_usd` becomes the key "costUsd". A key
// that is missing or null leaves the member's default.
#define SQUADS_FIELDS(...)                                   \
    static constexpr const char* field_names = #__VA_ARGS__; \
    auto fields() {                                          \
        return std::tie(__VA_ARGS__);                        \
    }                                                        \
    auto fields() const {                                    \
        return std::tie(__VA_ARGS__);                        \
    }

// The same, but empty strings, lists and optionals, and false, are left out when writing.
#define SQUADS_SPARSE_FIELDS(...)        \
    static constexpr bool sparse = true; \
    SQUADS_FIELDS(__VA_ARGS__)

// Beside an enum: gives its values' names, in order.
#define SQUADS_ENUM(Type, ...)                                 \
    constexpr auto enum_names(Type) {                          \
        return std::to_array<std::string_view>({__VA_ARGS__}); \
    }

namespace squads {

using Json = nlohmann::json;

template <class T>
concept Record = requires { T::field_names; };

template <class T>
concept NamedEnum = requires(T value) { enum_names(value); };

// A request or a reply with nothing in it.
struct Nothing {
    SQUADS_FIELDS()
};

template <NamedEnum T>
std::string_view name_of(T value) {
    return enum_names(value).at(static_cast<size_t>(value));
}

template <NamedEnum T>
std::optional<T> enum_named(std::string_view name) {
    constexpr auto names = enum_names(T{});
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(T(found - names.begin()));
}

// These three are templates only so that a build of many plugins can compile them once.

// Text from assistants and users may hold broken UTF-8, on which a plain dump() throws.
template <class = void>
std::string to_text(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class = void>
Json parse_json(std::string_view text) {
    return Json::parse(text);
}

// It gives a discarded value, which is of no type, for text that is not JSON.
template <class = void>
Json parse_json_if_any(std::string_view text) {
    return Json::parse(text, nullptr, false);
}

template <class T>
T from_text(std::string_view text) {
    return parse_json(text).get<T>();
}

namespace detail {

inline std::vector<std::string> camel_case_keys(std::string_view names) {
    std::vector<std::string> keys(1);
    bool capital = false;
    for (const char letter : names) {
        if (letter == ',') {
            keys.emplace_back();
        } else if (letter != ' ' && letter != '_') {
            keys.back() += capital ? static_cast<char>(std::toupper(letter)) : letter;
        }
        capital = letter == '_';
    }
    return keys;
}

template <class T, class Visit>
void visit_fields(T& record, Visit visit) {
    static const std::vector<std::string> keys = camel_case_keys(T::field_names);
    auto key = keys.begin();
    std::apply([&](auto&... field) { (visit(*key++, field), ...); }, record.fields());
}

template <class T>
bool is_blank(const T& value) {
    if constexpr (requires { value.has_value(); }) {
        return !value.has_value();
    } else if constexpr (requires { value.empty(); }) {
        return value.empty();
    } else if constexpr (std::is_same_v<T, bool>) {
        return !value;
    } else {
        return false;
    }
}

template <class T>
void write_record(Json& out, const T& record) {
    out = Json::object();
    visit_fields(record, [&](const std::string& key, const auto& field) {
        if (!requires { T::sparse; } || !is_blank(field)) {
            out[key] = field;
        }
    });
}

template <class T>
void read_record(const Json& in, T& record) {
    const auto& object = in.get_ref<const Json::object_t&>();
    visit_fields(record, [&]<class F>(const std::string& key, F& field) {
        const auto found = object.find(key);
        if (found != object.end() && !found->second.is_null()) {
            field = found->second.get<F>();
        }
    });
}

}  // namespace detail
}  // namespace squads

namespace nlohmann {

template <squads::Record T>
struct adl_serializer<T> {
    static void to_json(json& out, const T& record) { squads::detail::write_record(out, record); }
    static void from_json(const json& in, T& record) { squads::detail::read_record(in, record); }
};

template <squads::NamedEnum T>
struct adl_serializer<T> {
    static void to_json(json& out, T value) { out = squads::name_of(value); }

    static void from_json(const json& in, T& value) {
        const auto named = squads::enum_named<T>(in.get_ref<const std::string&>());
        if (!named) {
            throw std::invalid_argument("unknown value " + squads::to_text(in));
        }
        value = *named;
    }
};

template <class T>
struct adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) {
        out = value ? json(*value) : json();
    }

    static void from_json(const json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
    }
};

}  // namespace nlohmann
