#pragma once

#include <span>
#include <squads/support/markdown.hpp>

namespace squads {

// Gives a top-level key a value of one line, and leaves every other byte, comments included.
// `lines` are those of the YAML in `text`; a new key goes in at `end`. Read the result back, since
// a document in braces takes no such line. An empty value removes the key.
std::string with_key_set(std::string_view text, std::span<const markdown::Line> lines, size_t end,
                         std::string_view key, std::string_view value);

// The same for a whole file. It refuses one that would not parse afterwards.
std::string with_key_set(const std::string& path, std::string_view text, std::string_view key,
                         std::string_view value);

}  // namespace squads
