// What the look of a key or token says about it.
#pragma once

#include <string_view>
#include <utility>

namespace squads {

// The service whose keys begin like this one; empty if none's do.
inline std::string_view issuer_of_key(std::string_view key) {
    constexpr std::pair<std::string_view, std::string_view> prefixes[] = {
        {"sk-ant-", "anthropic"}, {"sk-", "openai"},         {"AIza", "google"},
        {"ghp_", "github"},       {"gho_", "github"},        {"ghs_", "github"},
        {"ghu_", "github"},       {"github_pat_", "github"}, {"ATATT", "jira"}};
    for (const auto& [prefix, service] : prefixes) {
        if (key.starts_with(prefix)) {
            return service;
        }
    }
    return {};
}

// The first word that is shaped like a known service's key, as a part of `text`; else empty.
inline std::string_view first_token_in(std::string_view text) {
    const auto is_in_word = [](char each) {
        return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') ||
               (each >= '0' && each <= '9') || each == '-' || each == '_';
    };
    for (size_t begin = 0, end = 0; begin < text.size(); begin = ++end) {
        while (end < text.size() && is_in_word(text[end])) {
            ++end;
        }
        const std::string_view word = text.substr(begin, end - begin);
        if (word.size() >= 24 && !issuer_of_key(word).empty() &&
            word.find_first_of("0123456789") != word.npos) {
            return word;
        }
    }
    return {};
}

}  // namespace squads
