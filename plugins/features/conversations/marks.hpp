// SQLite's tokenizer drops the signs of C++ and C#, and takes a whole sentence of Chinese for one
// word. So messages and queries are given to it with marks that make words of those.
#pragma once

#include <string>
#include <string_view>

namespace squads::conversations {

std::string with_marks(std::string_view text);
std::string without_marks(std::string text);

}  // namespace squads::conversations
