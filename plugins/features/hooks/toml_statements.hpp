// Cuts TOML into its headers and assignments, which is all that editing it by span needs. Values
// are passed over, not checked.
#pragma once

#include <squads/support/files.hpp>

namespace squads::hooks {

struct Statement {
    Span lines;  // Whole lines, with the last one's end.
    Span value;  // From after the '=' to before any comment. Empty for a header.
    bool header = false;
    std::vector<std::string> key;  // From the root, without quotes.
};

// Refuses a line that is neither, and a string or a bracket that is left open.
std::vector<Statement> read_statements(const fs::path& path, std::string_view text);

// "path:line"
std::string place_of(const fs::path& path, std::string_view text, size_t offset);

}  // namespace squads::hooks
