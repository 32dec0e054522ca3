#include "page.hpp"

#include <fmt/format.h>

#include <set>

namespace squads::roster {
namespace {

using markdown::Kind;
using markdown::Line;

bool is_yaml(const std::string& text) {
    try {
        [[maybe_unused]] const Document parsed("", text, Document::Syntax::Yaml);
        return true;
    } catch (const Error&) {
        return false;
    }
}

// The key that a line sets, if it sets one.
std::string_view key_of(const Line& line) {
    const std::string_view entry = trim(line.body.substr(line.body.starts_with("- ") ? 2 : 0));
    const size_t colon =
        entry.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    const bool sets = colon != std::string_view::npos && entry[colon] == ':' &&
                      (colon + 1 == entry.size() ||
                       std::isspace(static_cast<unsigned char>(entry[colon + 1])) != 0);
    return entry.substr(0, sets ? colon : 0);
}

// Descriptions are often pasted in with sample dialogue, unindented.
bool continues_text(const Line& line) {
    static const std::set<std::string> speakers{"user", "assistant", "example", "examples",
                                                "commentary"};
    const std::string_view key = key_of(line);
    return line.is_indented() || key.empty() || line.body.starts_with('-') ||
           speakers.contains(fold_case(key)) || key == "Context";
}

bool sets_limit(const Line& line) {
    const std::string_view key = trim(line.body.substr(0, line.body.find(':')));
    constexpr std::string_view limits[] = {"budget",         "\"budget\"",  "maxBudgetUsd",
                                           "tools",          "permissions", "permissionMode",
                                           "disallowedTools"};
    return key != line.body && std::ranges::count(limits, key) > 0;
}

size_t indent_of(const Line& line) {
    return line.text.find_first_not_of(" \t");
}

// Below a title, "---" and then "Note: ..." is a rule and prose, so a key there is in lower case.
const Line* unclosed_opening(Lines lines) {
    const auto opening = std::ranges::find_if(
        lines, [](const Line& line) { return line.body == "---" || line.text.starts_with("##"); });
    if (opening == lines.end() || opening->kind != Kind::Rule) {
        return nullptr;
    }
    const auto first = std::find_if(opening + 1, lines.end(), [](const Line& line) {
        return line.kind != Kind::Blank && !line.text.starts_with("# ");
    });
    const std::string_view key =
        first == lines.end() || first->kind != Kind::Text ? "" : key_of(*first);
    return !key.empty() && (opening == lines.begin() || key == fold_case(key)) ? &*opening
                                                                               : nullptr;
}

// Quotes each value that is not YAML. Every line keeps its number.
std::string repair(Lines lines) {
    std::string yaml;
    for (size_t at = 0, end = 0; at < lines.size(); at = end) {
        const Line& line = lines[at];
        const std::string_view key = key_of(line);
        const size_t colon = span_in(line.text, key).end;
        const std::string_view value = key.empty() ? "" : trim(line.text.substr(colon + 1));
        const bool top = !line.is_indented() && !line.body.starts_with('-');
        std::string whole(value);
        for (end = at + 1; !value.empty() && end < lines.size(); ++end) {
            const Line& next = lines[end];
            if (next.kind != Kind::Blank &&
                (top ? !continues_text(next) : indent_of(next) <= colon - key.size())) {
                break;
            }
            whole.append("\n").append(next.text);
        }
        // A broken list or map is no text, and stays an error. So does a misplaced limit.
        const bool quote = !value.empty() && !value.starts_with('{') &&
                           std::ranges::none_of(lines.subspan(at + 1, end - at - 1), sets_limit) &&
                           !(value.starts_with('[') && value.find(']') == value.npos) &&
                           !is_yaml("k: " + whole);
        const size_t indent = std::min(indent_of(line), line.text.size());
        yaml += replace_all(std::string(line.text.substr(0, indent)), "\t", "    ");
        if (value.empty()) {
            yaml.append(line.body) += '\n';
        } else {
            yaml +=
                fmt::format("{} {}\n", line.text.substr(indent, colon + 1 - indent),
                            quote ? to_text(trim(whole)) + std::string(end - at - 1, '\n') : whole);
        }
    }
    return yaml;
}

}  // namespace

Page::Page(fs::path path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
    require_utf8(text_, path_);
    lines_ = markdown::split_lines(text_);
    front_matter_ = markdown::find_front_matter(lines_);
    lines_ = markdown::classify(std::move(lines_), front_matter_);
}

Field Page::settings() const {
    if (settings_) {
        return Field(*settings_);
    }
    if (!front_matter_) {
        // Passing over it would drop a budget or a permission unseen.
        if (const Line* opening = unclosed_opening(lines_)) {
            throw invalid("syntax", locate(*opening) + ": the front matter has no closing ---");
        }
        return Field(settings_.emplace(path_, "{}", Document::Syntax::Json));
    }
    const size_t first = front_matter_->opening + 1;
    std::vector<Line> own(lines_.data() + first, lines_.data() + front_matter_->closing);
    std::string yaml(first, '\n');
    for (Line& line : own) {
        // YAML may take all of "budget:5" for a key.
        if (sets_limit(line) && !line.body.starts_with('"') &&
            line.body.find(" :") == line.body.npos && key_of(line).empty()) {
            throw invalid("syntax", locate(line) + ": a space must follow the colon");
        }
        line.kind = line.body.empty() ? Kind::Blank : Kind::Text;
        yaml.append(line.text) += '\n';
    }
    try {
        return Field(settings_.emplace(path_, yaml, Document::Syntax::Yaml));
    } catch (const Error&) {
        return Field(settings_.emplace(path_, std::string(first, '\n') + repair(own),
                                       Document::Syntax::Yaml));
    }
}

std::string Page::body() const {
    std::string body;
    for (size_t at = 0; at < lines_.size(); ++at) {
        if (!front_matter_ || at < front_matter_->opening || at > front_matter_->closing) {
            body.append(lines_[at].text) += '\n';
        }
    }
    return std::string(trim(body));
}

Lines Page::section(std::initializer_list<std::string_view> titles) const {
    const auto heading = std::ranges::find_if(lines_, [&](const Line& line) {
        return line.kind == Kind::Heading && std::ranges::count(titles, title_of(line)) > 0;
    });
    return heading == lines_.end() ? Lines() : lines_under(lines_, *heading);
}

std::string Page::opening_of(std::initializer_list<std::string_view> titles) const {
    return std::string(markdown::unadorned(first_paragraph(section(titles))));
}

std::string Page::locate(const Line& line) const {
    return fmt::format("{}:{}", path_.string(), line.number);
}

std::string title_of(const Line& heading) {
    std::string title;
    for (const unsigned char letter : heading.body) {
        title += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    }
    return one_line(title);
}

Lines lines_under(Lines all, const Line& heading) {
    const Lines rest = all.subspan(static_cast<size_t>(&heading - all.data()) + 1);
    return {rest.begin(), std::ranges::find_if(rest, [&](const Line& line) {
                return line.kind == Kind::Heading && line.level <= heading.level;
            })};
}

std::string first_paragraph(Lines lines) {
    std::string text;
    for (const Line& line : lines) {
        if (line.kind == Kind::Text || (line.kind == Kind::Item && text.empty())) {
            text.append(line.body.substr(line.body.starts_with('>') ? 1 : 0)) += ' ';
        } else if (!text.empty() || (line.kind == Kind::Heading && line.level > 1)) {
            break;
        }
    }
    return one_line(text);
}

std::string loose_text(const Field& field) {
    if (field && field.json().is_array()) {
        return fmt::to_string(fmt::join(loose_list(field), ", "));
    }
    return field.is_text() ? std::string(trim(field.text())) : "";
}

Row loose_list(const Field& field) {
    if (!field || !field.json().is_array()) {
        return split_commas(loose_text(field));
    }
    Row texts;
    for (const Field& item : field.items()) {
        texts.push_back(loose_text(item.is_map() ? item["name"] : item));
    }
    std::erase(texts, "");
    return texts;
}

Row split_commas(std::string_view text) {
    Row pieces(1);
    int depth = 0;
    for (const char letter : text) {
        depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
        if (letter == ',' && depth == 0) {
            pieces.emplace_back();
        } else {
            pieces.back() += letter;
        }
    }
    for (std::string& piece : pieces) {
        piece = std::string(trim(piece));
    }
    std::erase(pieces, "");
    return pieces;
}

void Budget::read(const Field& field, const fs::path& path, Row& doubts) {
    if (!field.is_map()) {
        per_run = field ? field.dollars() : per_run;
        return;
    }
    std::set<const Json*> understood;
    if (const Field run = field.any({"perRun", "perExecution"})) {
        per_run = run.dollars();
        understood.insert(&run.json());
    }
    for (const Period period : {Period::Day, Period::Week, Period::Month}) {
        if (const Field cap = field.any({name_of(period)})) {
            periods[period] = cap.dollars(true);
            understood.insert(&cap.json());
        }
    }
    constexpr std::string_view keys[] = {"perRun", "daily", "weekly", "monthly"};
    if (understood.empty()) {
        field.allow_only(keys);
    }
    for (const auto& [key, value] : field.json().get_ref<const Json::object_t&>()) {
        if (!value.is_null() && !understood.contains(&value)) {
            doubts.push_back(fmt::format("{}: the budget's '{}' is not applied. {}", path.string(),
                                         clip(key, 60),
                                         suggest(key, {std::begin(keys), std::end(keys)})));
        }
    }
}

}  // namespace squads::roster
