// An assistant's JSON settings, which may be missing or blank until we add something.
#pragma once

#include "json_editor.hpp"
#include "mark.hpp"

namespace squads::hooks {

// What a file holds; nothing if there is no such file.
using Content = std::optional<std::string>;

// The code of the error that an entry or a file of the user's own gets.
inline constexpr const char* not_ours = "not_ours";

// Whatever it has to add to make an object of them is noted in `additions`.
JsonEditor open_settings(const fs::path& path, const Content& settings, bool comments,
                         Additions& additions);

// Takes that away again, unless the settings now hold something.
Content close_settings(const JsonEditor& editor, const Additions& additions);

// Returns true if it was missing. Refuses a value of another type.
bool ensure_container(JsonEditor& editor, const Pointer& pointer, const Json& empty);

// Empty if there is no such text.
std::string text_at(const JsonEditor& editor, const Pointer& pointer);

}  // namespace squads::hooks
