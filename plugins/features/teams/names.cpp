#include "names.hpp"

#include <fmt/format.h>

#include <squads/orders.hpp>
#include <squads/support/text.hpp>

namespace squads::teams {
namespace {

constexpr size_t max_name_bytes = 40;

bool is_word_letter(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
}

bool is_teammate_name(std::string_view name) {
    return is_word(name) && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
           name.size() <= max_name_bytes && !is_reserved(name);
}

}  // namespace

bool is_word(std::string_view text) {
    return !text.empty() && text[0] != '-' && text[0] != '_' &&
           std::ranges::all_of(text, is_word_letter);
}

bool is_reserved(std::string_view name) {
    const std::string folded = fold_case(name);
    return folded == lead_name || folded == runner_name || folded == "all" || folded == "none";
}

void require_teammate_name(const std::string& name) {
    if (!is_teammate_name(name)) {
        throw invalid("bad_name", fmt::format("'{}' cannot name a teammate", clip(name, 60)),
                      is_reserved(name)
                          ? "The word has a meaning of its own in a team; choose another."
                          : fmt::format("A name is up to {} letters, digits, '-' and '_', and "
                                        "begins with a letter.",
                                        max_name_bytes));
    }
}

std::string as_teammate_name(const std::string& text) {
    std::string name = text.substr(0, max_name_bytes - 10);
    std::ranges::replace_if(name, std::not_fn(is_word_letter), '-');
    return is_teammate_name(name) ? name : "agent-" + name;
}

void Names::take(std::string_view name) {
    taken_.insert(fold_case(name));
}

bool Names::is_free(std::string_view name) const {
    return !taken_.contains(fold_case(name));
}

std::string Names::numbered(const std::string& base) {
    for (size_t number = 1;; ++number) {
        if (std::string name = fmt::format("{}-{}", base, number); is_free(name)) {
            take(name);
            return name;
        }
    }
}

std::string Names::like(const std::string& base) {
    return taken_.insert(fold_case(base)).second ? base : numbered(base);
}

}  // namespace squads::teams
