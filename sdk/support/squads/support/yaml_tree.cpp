#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <squads/support/yaml_extent.hpp>
#include <squads/support/yaml_tree.hpp>

namespace squads {
namespace {

bool needs_quotes(const std::string& text) {
    constexpr std::string_view special[] = {"true", "false", "null", "yes", "no",
                                            "on",   "off",   "y",    "n"};
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-./").find(letter) != std::string::npos;
    };
    return text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) == 0 ||
           !std::ranges::all_of(text, is_plain) || std::ranges::count(special, fold_case(text)) > 0;
}

// A Document keeps numbers as text.
Json as_read(Json value) {
    if (value.is_structured()) {
        for (Json& item : value) {
            item = as_read(std::move(item));
        }
    }
    return value.is_number() ? Json(to_text(value)) : value;
}

Json tree_of(const fs::path& path, std::string_view bytes) {
    const Json root = parse_yaml(path, bytes).root();
    return root.is_null() ? Json::object() : root;
}

// Makes the text say what `wanted` says at one key.
class Editor {
public:
    Editor(std::string_view text, const Json& wanted)
        : text_(text),
          line_end_(text.substr(end_of_line(text, 0)).starts_with("\r\n") ? "\r\n" : "\n"),
          wanted_(wanted) {}

    std::string edit(const KeyPath& keys) {
        YAML::Node map = YAML::Load(text_);
        const Json* wanted = &wanted_;
        for (const std::string& key : keys) {
            wanted = value_at(*wanted, {key});
            const auto found = std::find_if(map.begin(), map.end(), [&](const auto& pair) {
                return pair.first.Scalar() == key;
            });
            if (found == map.end()) {
                if (wanted != nullptr) {
                    add(map, key, *wanted);
                }
                break;
            }
            const YAML::Node name = found->first;
            const YAML::Node value = found->second;
            if (wanted == nullptr) {
                remove(entry_of(map, name));
                break;
            }
            // An alias has the position of what it names, which is earlier.
            if (&key == &keys.back() || !value.IsMap() || value.Mark().pos < name.Mark().pos) {
                replace(entry_of(map, name), *wanted);
                break;
            }
            map.reset(value);
        }
        return text_;
    }

private:
    struct Entry {
        size_t begin = 0;
        size_t colon = 0;
        std::optional<size_t> column;  // Not set inside braces.
        Extent value;
    };

    Entry entry_of(const YAML::Node& map, const YAML::Node& key) const {
        Entry entry{.begin = static_cast<size_t>(key.Mark().pos)};
        const char first = text_.at(entry.begin);
        entry.colon =
            text_.find(':', first == '"' || first == '\'' ? end_of_quoted(text_, entry.begin)
                                                          : entry.begin + key.Scalar().size());
        if (entry.colon == std::string::npos) {
            throw std::invalid_argument("a key has no colon");
        }
        if (map.Style() != YAML::EmitterStyle::Flow) {
            entry.column = entry.begin - start_of_line(text_, entry.begin);
        }
        entry.value = extent_of_value(text_, entry.colon, entry.column);
        return entry;
    }

    // What follows a key's colon.
    std::string written(const Json& value, std::optional<size_t> column) const {
        if (!column || !value.is_object() || value.empty()) {
            return " " + to_yaml(value);
        }
        std::string lines;
        for (const auto& [key, item] : value.items()) {
            lines += line_end_ + line_for(key, item, *column + 2);
        }
        return lines;
    }

    std::string line_for(const std::string& key, const Json& value, size_t column) const {
        return std::string(column, ' ') + to_yaml(key) + ":" + written(value, column);
    }

    // The comments inside a value that goes are kept, above its key.
    void splice(const Entry& entry, Span span, std::string_view replacement) {
        const size_t line = start_of_line(text_, entry.begin);
        const std::string indent(text_.find_first_not_of(' ', line) - line, ' ');
        std::string comments;
        for (const Span comment : entry.value.comments) {
            comments += fmt::format("{}{}{}", indent, comment.of(text_), line_end_);
        }
        text_.replace(span.begin, span.end - span.begin, replacement).insert(line, comments);
    }

    void replace(const Entry& entry, const Json& value) {
        splice(entry, {entry.colon + 1, entry.value.end}, written(value, entry.column));
    }

    void remove(const Entry& entry) {
        const auto skip_spaces = [&](size_t at) {
            return std::min(text_.find_first_not_of(" \t", at), text_.size());
        };
        Span span{entry.begin, skip_spaces(entry.value.end)};
        if (!entry.column && text_[span.end] == ',') {
            span.end = skip_spaces(span.end + 1);
        } else if (const size_t before = text_.find_last_not_of(' ', span.begin - 1);
                   !entry.column && text_.at(before) == ',' && text_[span.end] == '}') {
            span.begin = before;
        }
        const size_t line = start_of_line(text_, span.begin);
        if (skip_spaces(line) == span.begin && span.end == end_of_line(text_, span.end)) {
            span = {line, std::min(text_.find('\n', span.end), text_.size() - 1) + 1};
        }
        splice(entry, span, "");
    }

    void add(const YAML::Node& map, const std::string& key, const Json& value) {
        YAML::Node last;
        for (const auto& pair : map) {
            last.reset(pair.first);
        }
        if (!map.IsMap()) {
            text_ += (text_.empty() || text_.ends_with('\n') ? "" : line_end_) +
                     line_for(key, value, 0) + line_end_;
        } else if (map.size() == 0) {
            text_.insert(text_.find('{', static_cast<size_t>(map.Mark().pos)) + 1,
                         to_yaml(key) + ": " + to_yaml(value));
        } else if (const Entry entry = entry_of(map, last); entry.column) {
            const size_t at = end_of_line(text_, entry.value.end);
            text_.insert(at, line_end_ + line_for(key, value, *entry.column) +
                                 (at == text_.size() ? line_end_ : ""));
        } else {
            text_.insert(entry.value.end, ", " + to_yaml(key) + ": " + to_yaml(value));
        }
    }

    std::string text_;
    std::string line_end_;
    const Json& wanted_;
};

std::string edited(const fs::path& path, std::string_view bytes, const KeyPath& keys,
                   const Json& wanted) {
    const std::string mark = bytes.starts_with("\uFEFF") ? "\uFEFF" : "";
    std::optional<std::string> text;
    try {
        text = mark + Editor(bytes.substr(mark.size()), wanted).edit(keys);
        if (as_read(tree_of(path, *text)) != as_read(wanted)) {
            text.reset();
        }
    } catch (const std::exception&) {
        text.reset();
    }
    if (!text) {
        throw invalid("layout",
                      path.string() + " is laid out in a way that cannot be edited safely",
                      fmt::format("Change `{}` there by hand.", fmt::join(keys, ".")));
    }
    return *text;
}

}  // namespace

Document parse_yaml(const fs::path& path, std::string_view bytes) {
    return {path, normalise_text(std::string(bytes), path), Document::Syntax::Yaml};
}

const Json* value_at(const Json& root, const KeyPath& keys) {
    const Json* value = &root;
    for (const std::string& key : keys) {
        const auto found = value->find(key);
        if (found == value->end()) {
            return nullptr;
        }
        value = &*found;
    }
    return value;
}

std::string with_value(const fs::path& path, std::string_view bytes, const KeyPath& keys,
                       const Json& value) {
    Json wanted = tree_of(path, bytes);
    Json* place = &wanted;
    std::string above;
    for (const std::string& key : keys) {
        if (!place->is_object() && !place->is_null()) {
            throw invalid("wrong_type",
                          fmt::format("{}: {} is not a map, so it cannot hold '{}'", path.string(),
                                      above.empty() ? "the file" : "'" + above + "'", key),
                          "Remove what is there first.");
        }
        place = &(*place)[key];
        above = key;
    }
    if (as_read(std::exchange(*place, value)) == as_read(value)) {
        return std::string(bytes);
    }
    return edited(path, bytes, keys, wanted);
}

std::string without_key(const fs::path& path, std::string_view bytes, KeyPath keys) {
    Json wanted = tree_of(path, bytes);
    if (value_at(wanted, keys) == nullptr) {
        return std::string(bytes);
    }
    while (keys.size() > 1 && value_at(wanted, {keys.begin(), keys.end() - 1})->size() == 1) {
        keys.pop_back();
    }
    Json* parent = &wanted;
    for (size_t depth = 0; depth + 1 < keys.size(); ++depth) {
        parent = &(*parent)[keys[depth]];
    }
    parent->erase(keys.back());
    return edited(path, bytes, keys, wanted);
}

std::string to_yaml(const Json& value) {
    if (!value.is_structured()) {
        return value.is_string() && !needs_quotes(value) ? value.get<std::string>()
                                                         : to_text(value);
    }
    std::vector<std::string> items;
    for (const auto& [key, item] : value.items()) {
        items.push_back((value.is_object() ? to_yaml(key) + ": " : "") + to_yaml(item));
    }
    return value.is_object() ? fmt::format("{{{}}}", fmt::join(items, ", "))
                             : fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace squads
