#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <squads/support/text.hpp>

namespace squads::cli {
namespace {

Error usage_error(const Operation& operation, const std::string& message, std::string hint = {}) {
    return invalid(
        "usage", message,
        hint.empty() ? fmt::format("See `squads {} --help`.", operation.command) : std::move(hint));
}

template <class Number>
std::optional<Number> to_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Json convert(const Operation& operation, const Argument& argument, const std::string& text) {
    const std::string label =
        argument.flags.empty() ? value_name(argument) : spellings(argument).back();
    const auto refusal = [&](std::string_view expected, std::string hint = {}) {
        return usage_error(operation, fmt::format("{} must be {}, not '{}'", label, expected, text),
                           std::move(hint));
    };
    if (argument.type == ArgumentType::Count) {
        const std::optional<int> count = to_number<int>(text);
        return count && *count >= 0 ? *count : throw refusal("a whole number, 0 or more");
    }
    if (argument.type == ArgumentType::Amount) {
        const std::optional<double> amount = to_number<double>(text);
        return amount && *amount > 0 && std::isfinite(*amount) ? *amount
                                                               : throw refusal("a number above 0");
    }
    if (!argument.choices.empty()) {
        return std::ranges::count(argument.choices, fold_case(text)) > 0
                   ? fold_case(text)
                   : throw refusal("one of its choices", suggest(text, argument.choices));
    }
    if (find_invalid_utf8(text) != std::string::npos) {
        throw refusal("UTF-8 text");
    }
    return text;
}

bool looks_like_option(std::string_view word) {
    return word.size() > 1 && word.starts_with('-') && word.find_first_of(" \n") == word.npos;
}

// Hides a sentence that begins with a dash, such as "-s is the flag", from CLI11.
std::string masked(const std::string& word) {
    return word.starts_with('-') && word.find_first_of(" \n") < word.find('=') ? '\0' + word : word;
}

std::string unmasked(const std::string& word) {
    return word.substr(word.starts_with('\0') ? 1 : 0);
}

// Once the positional arguments have been given, "-m a b" is "-m a -m b".
Row with_lists_spelled_out(const Operation& operation, Words words) {
    auto awaited = std::ranges::count(operation.arguments, "", &Argument::flags);
    Row spelled;
    const Argument* last = nullptr;
    bool is_value = false;
    for (const std::string& word : words) {
        if (const Argument* option = is_value ? nullptr : find_option(operation, word)) {
            last = option;
            is_value = option->type != ArgumentType::Flag;
        } else if (!std::exchange(is_value, false) && !looks_like_option(word) && awaited-- <= 0 &&
                   last != nullptr && last->type == ArgumentType::List) {
            spelled.push_back(spellings(*last).back());
        }
        spelled.push_back(word);
    }
    return spelled;
}

void store(const Operation& operation, const Argument& argument, const Row& texts, Json& request) {
    for (const std::string& text : texts) {
        Json& value = request[argument.name];
        (argument.type == ArgumentType::List ? value.emplace_back() : value) =
            argument.type == ArgumentType::Flag ? Json(true)
                                                : convert(operation, argument, unmasked(text));
    }
}

// A positional list is another command's line, so it takes the options that this one does not know.
bool is_command_line(const Argument& argument) {
    return argument.flags.empty() && argument.type == ArgumentType::List;
}

// Reads the options into `request`, and returns the other words. Positional arguments are kept
// from CLI11, which would cut a task such as "[a,b]" into a list.
Row parse_options(const Operation& operation, Words words, Json& request) {
    CLI::App parser;
    parser.set_help_flag();
    parser.allow_extras();
    std::vector<std::pair<const Argument*, const CLI::Option*>> options;
    Row known;
    for (const Argument& argument : operation.arguments) {
        if (!argument.flags.empty()) {
            CLI::Option* option = argument.type == ArgumentType::Flag
                                      ? parser.add_flag(argument.flags)->disable_flag_override()
                                      : parser.add_option(argument.flags);
            options.emplace_back(&argument, argument.type == ArgumentType::List
                                                ? option->take_all()
                                                : option->take_last());
            known.push_back(spellings(argument).back());
        }
    }

    // CLI11 would also let a flag whose number is optional swallow the task.
    Row reversed;
    for (size_t index = words.size(); index-- > 0;) {
        const Argument* option = find_option(operation, words[index]);
        if (option != nullptr && option->bare_value &&
            (index + 1 == words.size() || !to_number<double>(words[index + 1]))) {
            reversed.push_back(std::to_string(*option->bare_value));
        }
        reversed.push_back(masked(words[index]));
    }
    try {
        parser.parse(reversed);
    } catch (const CLI::ArgumentMismatch& error) {
        const std::string_view what = error.what();
        throw usage_error(operation,
                          what.ends_with("missing")
                              ? fmt::format("{} needs a value", what.substr(0, what.find(':')))
                              : error.what());
    } catch (const CLI::Error& error) {
        throw usage_error(operation, error.what());
    }

    for (const auto& [argument, option] : options) {
        store(operation, *argument, option->results(), request);
    }
    Row rest = parser.remaining();
    if (const auto stray = std::ranges::find_if(rest, looks_like_option);
        stray != rest.end() && std::ranges::none_of(operation.arguments, is_command_line)) {
        const bool takes_text =
            std::ranges::count(operation.arguments, ArgumentType::Words, &Argument::type) > 0;
        throw usage_error(
            operation, fmt::format("unknown option '{}'", *stray),
            suggest(*stray, known) +
                (takes_text ? " If it is part of your text, put `--` before the text." : ""));
    }
    std::ranges::transform(rest, rest.begin(), unmasked);
    return rest;
}

}  // namespace

Json parse_arguments(const Operation& operation, Words words) {
    Json request = Json::object();
    const auto divider = std::ranges::find(words, "--");
    Row positional = parse_options(
        operation, with_lists_spelled_out(operation, {words.begin(), divider}), request);
    positional.insert(positional.end(), divider == words.end() ? divider : divider + 1,
                      words.end());

    auto next = positional.begin();
    for (const Argument& argument : operation.arguments) {
        if (is_command_line(argument)) {
            store(operation, argument, Row(next, positional.end()), request);
            next = positional.end();
        } else if (argument.flags.empty() && next != positional.end()) {
            const auto last = argument.type == ArgumentType::Words ? positional.end() : next + 1;
            request[argument.name] =
                convert(operation, argument, fmt::to_string(fmt::join(next, last, " ")));
            next = last;
        }

        if (argument.required && !request.contains(argument.name)) {
            throw usage_error(operation,
                              fmt::format("`squads {}` needs {}", operation.command,
                                          argument.flags.empty() ? value_name(argument)
                                                                 : spellings(argument).back()));
        }
    }
    if (next != positional.end()) {
        // A long word may be a key, which an error would carry into logs.
        const bool is_long = next->size() > 16 && next->find(' ') == std::string::npos;
        throw usage_error(
            operation, fmt::format("unexpected argument '{}'", is_long ? clip(*next, 7) : *next));
    }
    return request;
}

}  // namespace squads::cli
