#include "secrecy.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <squads/support/secret_shapes.hpp>
#include <squads/support/text.hpp>

namespace squads::api {
namespace {

constexpr const char* secret_paths =
#include "secret_paths.txt.inc"
    ;

constexpr std::string_view withheld = "[withheld]";

std::vector<std::string> secret_patterns() {
    std::vector<std::string> patterns;
    for (const std::string_view line : split(secret_paths, '\n')) {
        if (!line.empty() && !line.starts_with('#')) {
            patterns.emplace_back(line);
        }
    }
    return patterns;
}

bool begins_with_secret(const std::string& path) {
    static const std::vector<std::string> patterns = secret_patterns();
    for (const std::string& pattern : patterns) {
        const bool is_exception = pattern.starts_with('!');
        if (::fnmatch(pattern.c_str() + (is_exception ? 1 : 0), path.c_str(),
                      FNM_PATHNAME | FNM_LEADING_DIR | FNM_CASEFOLD) == 0) {
            return !is_exception;
        }
    }
    return false;
}

bool holds_secret_name(std::string_view path) {
    while (!begins_with_secret(std::string(path))) {
        const size_t slash = path.find('/');
        if (slash == std::string_view::npos) {
            return false;
        }
        path.remove_prefix(slash + 1);
    }
    return true;
}

// A short value would also blank out ordinary words, and a path is only where a secret is.
std::vector<std::string> secret_values() {
    std::vector<std::string> values;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        const std::string_view name = assignment.substr(0, assignment.find('='));
        const std::string_view value =
            trim(assignment.substr(std::min(name.size() + 1, assignment.size())));
        for (const std::string_view ending : {"KEY", "TOKEN", "SECRET", "PASSWORD", "_PAT"}) {
            if (name.ends_with(ending) && value.size() >= 12 && !value.starts_with('/') &&
                value.find('\n') == std::string_view::npos) {
                values.emplace_back(value);
            }
        }
    }
    return values;
}

// Code that only mentions a key's first line has no last line after it, and is left alone.
void blank_private_keys(std::string& text) {
    constexpr std::string_view opening = "-----BEGIN ";
    for (size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
        const std::string_view label = std::string_view(text).substr(at + opening.size(), 40);
        const size_t dashes = label.find("-----");
        if (dashes == std::string_view::npos ||
            label.substr(0, dashes).find("PRIVATE KEY") == std::string_view::npos) {
            continue;
        }
        const size_t begin = at + opening.size() + dashes + 5;
        const size_t end = text.find("-----END ", begin);
        if (end == std::string::npos) {
            return;
        }
        const auto lines = std::ranges::count(Span{begin, end}.of(text), '\n');
        text.replace(begin, end - begin, std::string(withheld) + std::string(lines, '\n'));
    }
}

std::string without_tokens(std::string_view text) {
    std::string kept;
    for (auto token = first_token_in(text); !token.empty(); token = first_token_in(text)) {
        const Span span = span_in(text, token);
        kept.append(text.substr(0, span.begin)).append(withheld);
        text.remove_prefix(span.end);
    }
    return kept.append(text);
}

}  // namespace

bool is_secret_path(std::string_view path) {
    constexpr std::string_view copy_endings[] = {"",     "~",     ".bak", ".backup",
                                                 ".old", ".orig", ".save"};
    return std::ranges::any_of(copy_endings, [&](std::string_view ending) {
        return path.ends_with(ending) &&
               holds_secret_name(path.substr(0, path.size() - ending.size()));
    });
}

std::string without_secrets(std::string text) {
    static const std::vector<std::string> values = secret_values();
    for (const std::string& value : values) {
        text = replace_all(std::move(text), value, withheld);
    }
    blank_private_keys(text);
    return without_tokens(text);
}

}  // namespace squads::api
