// Edits one key of a YAML file, at any depth, in block or flow style. Comments, order, line ends
// and a BOM stay. A file that does not parse is refused, and so is an edit that would change any
// other value. Errors never hold the new value.
#pragma once

#include <squads/support/document.hpp>

namespace squads {

// The keys that lead to a value: {"sandbox", "network"}.
using KeyPath = std::vector<std::string>;

// Takes a file's bytes as they are.
Document parse_yaml(const fs::path& path, std::string_view bytes);

// Null if any of the keys is missing.
const Json* value_at(const Json& root, const KeyPath& keys);

std::string with_value(const fs::path& path, std::string_view bytes, const KeyPath& keys,
                       const Json& value);

// Maps that it leaves empty go too.
std::string without_key(const fs::path& path, std::string_view bytes, KeyPath keys);

// A value on one line, quoted only where some reader could mistake it.
std::string to_yaml(const Json& value);

}  // namespace squads
