#include "rules.hpp"

#include <fnmatch.h>

#include <span>

namespace squads::sessions {
namespace {

using Arguments = std::span<const std::string>;

constexpr size_t longest_process_name = 15;

// Of the interpreters that assistants are written for.
constexpr auto options_with_code =
    std::to_array<std::string_view>({"-c", "-e", "-p", "--eval", "--print", "--check"});
constexpr auto options_with_value = std::to_array<std::string_view>(
    {"-r", "-C", "-W", "-X", "--require", "--import", "--loader", "--conditions", "--env-file"});

bool any_matches(const Row& patterns, const std::string& text) {
    return std::ranges::any_of(patterns,
                               [&](const std::string& pattern) { return matches(pattern, text); });
}

std::string base_name(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

// From an interpreter's script or module on; nothing if it runs neither.
Arguments from_script(Arguments words) {
    for (size_t at = 1; at < words.size(); ++at) {
        if (!words[at].starts_with('-')) {
            return words.subspan(at);
        }
        if (std::ranges::count(options_with_code, words[at]) > 0) {
            break;
        }
        at += static_cast<size_t>(std::ranges::count(options_with_value, words[at]));
    }
    return {};
}

// Only for a program whose options are known can a command be told from an option's value.
Arguments from_command(Arguments words, const Row& value_options) {
    while (!value_options.empty() && !words.empty() && words[0].starts_with('-') &&
           words[0] != "--") {
        words = words.subspan(words.size() > 1 && any_matches(value_options, words[0]) ? 2 : 1);
    }
    return words;
}

}  // namespace

bool matches(const std::string& pattern, const std::string& text) {
    const bool begins_plainly = std::isalnum(static_cast<unsigned char>(pattern[0])) != 0;
    return (!begins_plainly || pattern[0] == text[0]) &&
           ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool Rules::may_be_named(const std::string& name) const {
    const auto is_cut_to_name = [&](const std::string& program) {
        return name.size() == longest_process_name && program.starts_with(name);
    };
    return any_matches(programs, name) || any_matches(interpreters, name) ||
           any_matches(process_names, name) || std::ranges::any_of(programs, is_cut_to_name);
}

Use Rules::use_of(const Row& arguments) const {
    const auto begins_with_assistant = [&](Arguments words) {
        return !words.empty() &&
               (any_matches(programs, base_name(words[0])) || any_matches(paths, words[0]));
    };
    Arguments words = arguments;
    if (!words.empty() && any_matches(interpreters, base_name(words[0])) &&
        begins_with_assistant(from_script(words))) {
        words = from_script(words);
    }
    if (!begins_with_assistant(words)) {
        return Use::Unrelated;
    }
    words = words.subspan(1);
    const Arguments command = from_command(words, value_options);
    const bool errand =
        (!command.empty() && any_matches(except_commands, command[0])) ||
        std::any_of(words.begin(), std::ranges::find(words, "--"),
                    [&](const std::string& word) { return any_matches(except_options, word); });
    return errand ? Use::Errand : Use::Session;
}

}  // namespace squads::sessions
