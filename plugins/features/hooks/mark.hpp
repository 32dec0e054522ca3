// The word by which our entries in an assistant's settings are known.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace squads::hooks {

// What had to be created around an entry to hold it. The mark carries these words, so uninstall can
// tell them from what the user had, even in another clone of a project.
using Additions = std::set<std::string>;

inline constexpr const char* added_file = "file";

// An MCP server's entry has the mark as this variable of its environment. Assistants keep that when
// they write the file again, which they do not do for comments or unknown keys.
inline constexpr const char* mark_variable = "SQUADS_INSTALL";

// "squads-install+file+hooks"
std::string mark_of(const Additions& additions);

// Nothing if the word is no mark.
std::optional<Additions> read_mark(std::string_view word);

}  // namespace squads::hooks
