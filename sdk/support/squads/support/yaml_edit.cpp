#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/document.hpp>
#include <squads/support/yaml_edit.hpp>

namespace squads {

std::string with_key_set(std::string_view text, std::span<const markdown::Line> lines, size_t end,
                         std::string_view key, std::string_view value) {
    const auto setting = std::ranges::find_if(lines, [&](const markdown::Line& line) {
        return starts_with_folded(line.text, key) &&
               trim(line.text.substr(key.size())).starts_with(':');
    });
    std::string edited(text);
    if (setting == lines.end() && value.empty()) {
        return edited;
    }
    if (setting == lines.end()) {
        const std::string_view line_end = markdown::line_end_of(text);
        const bool mid_line = !lines.empty() && span_in(text, lines.back().text).end == end;
        return edited.insert(
            end, fmt::format("{}{}: {}{}", mid_line ? line_end : "", key, value, line_end));
    }
    auto last = setting;
    for (auto line = setting + 1;
         line != lines.end() &&
         (line->body.empty() || line->is_indented() || line->text.starts_with("- "));
         ++line) {
        last = line->body.empty() || line->body.starts_with('#') ? last : line;
    }
    if (value.empty()) {
        const size_t first = span_in(text, setting->text).begin;
        return edited.erase(
            first,
            std::min(text.find('\n', span_in(text, last->text).end), text.size()) + 1 - first);
    }
    const size_t begin = span_in(text, setting->text).begin + setting->text.find(':') + 1;
    const std::string_view kept = last->text.substr(0, outside_quotes(last->text).find(" #"));
    return edited.replace(begin, span_in(text, trim(kept)).end - begin, " " + std::string(value));
}

std::string with_key_set(const std::string& path, std::string_view text, std::string_view key,
                         std::string_view value) {
    std::string edited = with_key_set(text, markdown::split_lines(text), text.size(), key, value);
    const auto parse = [&](std::string_view version) {
        [[maybe_unused]] const Document parsed(path, normalise_text(std::string(version), path),
                                               Document::Syntax::Yaml);
    };
    parse(text);
    try {
        parse(edited);
    } catch (const Error&) {
        throw invalid("layout", path + " is laid out in a way that cannot be edited safely",
                      fmt::format("Set `{}: {}` there by hand.", key, value));
    }
    return edited;
}

}  // namespace squads
