#include "schema.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/secrets.hpp>

namespace squads::config {
namespace {

// In the schema's order.
const std::vector<KeyPath>& patterns() {
    static const std::vector<KeyPath> all = [] {
        std::vector<KeyPath> parsed;
        for (const Setting& setting : schema()) {
            parsed.push_back(parse_key(setting.key));
        }
        return parsed;
    }();
    return all;
}

bool leads_to(const KeyPath& keys, const KeyPath& pattern) {
    return keys.size() <= pattern.size() &&
           std::equal(keys.begin(), keys.end(), pattern.begin(),
                      [](const auto& key, const auto& part) { return part == "*" || key == part; });
}

Row names_below(const KeyPath& group) {
    Row names;
    for (const KeyPath& pattern : patterns()) {
        if (pattern.size() > group.size() && leads_to(group, pattern) &&
            pattern[group.size()] != "*" && std::ranges::count(names, pattern[group.size()]) == 0) {
            names.push_back(pattern[group.size()]);
        }
    }
    return names;
}

bool is_near_miss(const std::string& hint) {
    return hint.starts_with("Did you mean");
}

std::optional<bool> flag_named(const std::string& text) {
    const std::string word = fold_case(trim(text));
    if (word == "true" || word == "yes" || word == "on" || word == "1") {
        return true;
    }
    return word == "false" || word == "no" || word == "off" || word == "0" ? std::optional(false)
                                                                           : std::nullopt;
}

// A comma in braces belongs to its pattern: *.{a,b}.
std::vector<std::string_view> split_list(std::string_view text) {
    std::vector<std::string_view> items;
    size_t begin = 0;
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '{' && text.find('}', at) != text.npos) {
            ++depth;
        } else if (text[at] == '}' && depth > 0) {
            --depth;
        } else if (text[at] == ',' && depth == 0) {
            items.push_back(text.substr(begin, at - begin));
            begin = at + 1;
        }
    }
    items.push_back(text.substr(begin));
    return items;
}

Json list_from(const std::string& typed) {
    if (Json listed = parse_json_if_any(typed); listed.is_array()) {
        return listed;
    }
    const std::string_view whole = trim(typed);
    const bool in_brackets = whole.starts_with('[') && whole.find(']') == whole.size() - 1;
    Json items = Json::array();
    for (const std::string_view item :
         split_list(in_brackets ? whole.substr(1, whole.size() - 2) : whole)) {
        if (!trim(item).empty()) {
            items.push_back(trim(item));
        }
    }
    return items;
}

Json read_number(const Setting& setting, const Field& field) {
    const double number = setting.type == Type::Count
                              ? field.whole_number(setting.least, setting.most)
                              : field.number(setting.least, setting.most);
    if (number == 0 && setting.type == Type::Amount) {
        field.refuse("bad_value", fmt::format("'{}' must be above 0", setting.key));
    }
    return number == std::floor(number) ? Json(std::llround(number)) : Json(number);
}

Json read_choice(const Setting& setting, const Field& field) {
    std::string name = fold_case(trim(field.nonblank_text()));
    const std::string hint = suggest(name, setting.choices);
    if (std::ranges::count(setting.choices, name) == 0 && (!setting.open || is_near_miss(hint))) {
        field.refuse("bad_value", fmt::format("'{}' cannot be '{}'", setting.key, clip(name, 60)),
                     hint);
    }
    return name;
}

}  // namespace

const std::vector<Setting>& schema() {
    static const auto settings = from_text<std::vector<Setting>>(
#include "schema.json.inc"
    );
    return settings;
}

KeyPath parse_key(std::string_view key) {
    KeyPath keys(1);
    bool quoted = false;
    for (const char letter : key) {
        if (letter == '"') {
            quoted = !quoted;
        } else if (letter == '.' && !quoted) {
            keys.emplace_back();
        } else {
            keys.back() += letter;
        }
    }
    if (quoted || std::ranges::count(keys, "") > 0) {
        throw invalid("usage", fmt::format("'{}' is not a key", clip(key, 60)),
                      "A key is names with dots between, such as sandbox.network.");
    }
    return keys;
}

std::string key_text(const KeyPath& keys) {
    Row parts;
    for (const std::string& key : keys) {
        parts.push_back(key.find('.') == std::string::npos ? key : '"' + key + '"');
    }
    return fmt::to_string(fmt::join(parts, "."));
}

bool is_group(const KeyPath& keys) {
    return std::ranges::any_of(patterns(), [&](const KeyPath& pattern) {
        return keys.size() < pattern.size() && leads_to(keys, pattern);
    });
}

const Setting* find_setting(const KeyPath& keys) {
    const auto found = std::ranges::find_if(patterns(), [&](const KeyPath& pattern) {
        return keys.size() == pattern.size() && leads_to(keys, pattern);
    });
    return found == patterns().end() || is_group(keys)
               ? nullptr
               : &schema()[static_cast<size_t>(found - patterns().begin())];
}

std::string suggest_key(const KeyPath& keys) {
    KeyPath known;
    while (known.size() + 1 < keys.size() &&
           is_group({keys.begin(), keys.begin() + std::ssize(known) + 1})) {
        known.push_back(keys[known.size()]);
    }
    const std::string& astray = keys[known.size()];
    const Row names = names_below(known);
    const auto meant = [](const KeyPath& key) {
        return fmt::format("Did you mean '{}'?", key_text(key));
    };
    if (const std::string hint = suggest(astray, names); is_near_miss(hint)) {
        KeyPath mended = keys;
        mended[known.size()] = split(hint, '\'').at(1);
        if (find_setting(mended) == nullptr && !is_group(mended)) {
            mended.resize(known.size() + 1);
        }
        return meant(mended);
    }
    // The right name in the wrong place, or written with its dots.
    for (const KeyPath& pattern : patterns()) {
        if (fold_case(pattern.back()) == fold_case(keys.back())) {
            return meant(pattern);
        }
        if (key_text(pattern) == keys.back()) {
            return fmt::format("Write it as nested keys, as `squads config set {}` does.",
                               keys.back());
        }
    }
    return known.empty() ? "`squads config show --all` lists the keys." : suggest(astray, names);
}

Error unknown_key(const KeyPath& keys) {
    if (is_group(keys)) {
        const Row names = names_below(keys);
        return invalid(
            "usage", fmt::format("'{}' is a group of keys", key_text(keys)),
            fmt::format("Set one of them: {}.{{{}}}", key_text(keys),
                        names.empty() ? "NAME.KEY" : fmt::to_string(fmt::join(names, ", "))));
    }
    return invalid("unknown_key", fmt::format("there is no key '{}'", clip(key_text(keys), 100)),
                   suggest_key(keys));
}

Json from_typed(const Setting& setting, const std::string& typed) {
    switch (setting.type) {
        case Type::Flag: {
            const std::optional<bool> flag = flag_named(typed);
            return flag ? Json(*flag) : Json(typed);
        }
        case Type::List:
        case Type::Backends:
            return list_from(typed);
        case Type::Words:
            return Json::accept(typed) && typed.starts_with('[') ? parse_json(typed)
                                                                 : Json(split_words(typed));
        default:
            return typed;
    }
}

Field field_at(const Document& document, const KeyPath& keys) {
    Field field(document);
    for (const std::string& key : keys) {
        field = field[key];
    }
    return field;
}

Json read_value(const Setting& setting, const Field& field) {
    switch (setting.type) {
        case Type::Command:
            return field.json().is_boolean() ? field.json() : Json(field.text());
        case Type::Flag: {
            // Only the teams' readers take on, off, 1 and 0.
            const std::optional<bool> flag =
                setting.key.starts_with("team.") ? flag_named(field.text()) : std::nullopt;
            return flag ? *flag : field.yes_or_no();
        }
        case Type::Number:
        case Type::Amount:
        case Type::Count:
            return read_number(setting, field);
        case Type::Choice:
            return read_choice(setting, field);
        case Type::Size:
            if (!parse_size(field.text())) {
                field.refuse("bad_value",
                             fmt::format("'{}' must be a size such as 2g or 512m", setting.key));
            }
            return field.text();
        case Type::Address:
            if (!field.text().empty() && origin_of_address(field.text()).empty()) {
                field.refuse("bad_value", fmt::format("'{}' must be an http(s) URL", setting.key));
            }
            return field.text();
        case Type::Words:
        case Type::Backends:
            return field.is_text() ? Json(field.nonblank_text()) : Json(field.texts());
        case Type::List:
            return field.texts();
        default:
            return field.text();
    }
}

}  // namespace squads::config
