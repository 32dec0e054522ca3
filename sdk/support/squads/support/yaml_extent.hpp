// yaml-cpp says where a value begins, but not where it ends or what comments it has.
#pragma once

#include <optional>
#include <squads/support/text.hpp>

namespace squads {

struct Extent {
    size_t end = 0;              // Past the value's last character.
    std::vector<Span> comments;  // Those before `end`.
};

// Of the value after the colon at `colon`, in valid YAML. `key_column` is not set inside braces.
Extent extent_of_value(std::string_view text, size_t colon, std::optional<size_t> key_column);

// `quote` is the offset of the opening one.
size_t end_of_quoted(std::string_view text, size_t quote);

size_t start_of_line(std::string_view text, size_t at);
size_t end_of_line(std::string_view text, size_t at);  // Before its CR or LF.

}  // namespace squads
