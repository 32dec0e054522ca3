// Node's twin for reading gigabytes: it looks into simdjson's tape, and builds no tree. As there, a
// field that is missing or of another type reads as empty.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace squads::transcripts {

class Value {
public:
    // So many bytes after a text that is to be parsed must be readable.
    static constexpr size_t padding = 64;

    // Nothing unless the text is a JSON object. It is valid until this thread parses another.
    static std::optional<Value> parse(std::string_view padded_text);

    Value() = default;

    Value operator[](std::string_view key) const;
    std::vector<Value> items() const;

    bool exists() const;
    bool is_number() const;
    double number() const;
    std::int64_t count() const;  // Bounded, so that a sum of them cannot overflow.
    std::string_view view() const;
    std::string text() const { return std::string(view()); }

    // Milliseconds since 1970, from such a number or from ISO 8601; else 0.
    std::int64_t time() const;

    bool operator==(std::string_view expected) const { return view() == expected; }

    // simdjson's element, whose header costs each file that includes it seconds. Zeros are none.
    using Handle = std::array<std::uintptr_t, 2>;

private:
    explicit Value(Handle handle) : handle_(handle) {}

    Handle handle_{};
};

}  // namespace squads::transcripts
