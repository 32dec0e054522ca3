#include "mark.hpp"

#include <squads/support/text.hpp>

namespace squads::hooks {
namespace {

constexpr std::string_view marker = "squads-install";

}  // namespace

std::string mark_of(const Additions& additions) {
    std::string mark(marker);
    for (const std::string& addition : additions) {
        mark += "+" + addition;
    }
    return mark;
}

std::optional<Additions> read_mark(std::string_view word) {
    const std::vector<std::string_view> words = split(word, '+');
    if (words.empty() || words.front() != marker) {
        return std::nullopt;
    }
    return Additions(words.begin() + 1, words.end());
}

}  // namespace squads::hooks
