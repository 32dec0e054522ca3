#include "marks.hpp"

#include <squads/support/text.hpp>

namespace squads::conversations {
namespace {

constexpr std::string_view gap = "\x1F";
// The tokenizer takes characters for private use to be letters.
constexpr std::string_view pluses = "\uF8F0";
constexpr std::string_view sharp = "\uF8F1";

// Whether it begins with Thai, Lao, or anything from U+3000 to U+D7FF: Chinese, Japanese and
// Korean. Each is three bytes, and UTF-8 sorts as its characters do.
bool begins_unspaced(std::string_view text) {
    return (text >= "\u0E00" && text < "\u0F00") || (text >= "\u3000" && text < "\uE000");
}

}  // namespace

std::string with_marks(std::string_view text) {
    std::string marked;
    marked.reserve(text.size());
    for (size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        const bool has_sign = rest[0] == '#' || rest.starts_with("++");
        if (static_cast<unsigned char>(rest[0]) >= 0xE0 && begins_unspaced(rest)) {
            marked.append(gap).append(rest.substr(0, 3)).append(gap);
            at += 3;
        } else if (has_sign && at > 0 &&
                   std::isalpha(static_cast<unsigned char>(text[at - 1])) != 0) {
            const bool is_sharp = rest[0] == '#';
            marked.append(is_sharp ? "#" : "++").append(is_sharp ? sharp : pluses).append(gap);
            at += is_sharp ? 1 : 2;
        } else {
            marked += text[at++];
        }
    }
    return marked;
}

std::string without_marks(std::string text) {
    for (const std::string_view mark : {gap, pluses, sharp}) {
        text = replace_all(std::move(text), mark, "");
    }
    return text;
}

}  // namespace squads::conversations
