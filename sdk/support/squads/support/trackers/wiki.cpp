#include <fmt/format.h>

#include <squads/support/text.hpp>
#include <squads/support/trackers/rich_text.hpp>

namespace squads::rich {
namespace {

// Two backslashes are a line break, so one is written as an entity.
std::string wiki_escaped(std::string_view text) {
    const auto is_letter = [&](size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string out;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        const bool is_markup =
            std::string_view("{}[]|!#").find(letter) != std::string_view::npos ||
            (std::string_view("*_-+^~?").find(letter) != std::string_view::npos &&
             !(is_letter(at - 1) && is_letter(at + 1)));
        out += letter == '\\'   ? "&#92;"
               : letter == '\n' ? " \\\\ "
               : is_markup      ? std::string{'\\', letter}
                                : std::string(1, letter);
    }
    return out;
}

std::string wiki_line(const Pieces& pieces) {
    std::string out;
    for (const Piece& piece : tidy(pieces)) {
        const Style& style = piece.style;
        const Span core = span_in(piece.text, trim(piece.text));
        std::string text = wiki_escaped(core.of(piece.text));
        text = style.code && !text.empty() ? fmt::format("{}{}{}", "{{", text, "}}") : text;
        for (const auto& [is_on, marker] :
             {std::pair{style.emphasis, '_'}, {style.strong, '*'}, {style.struck, '-'}}) {
            text = is_on && !text.empty() ? fmt::format("{0}{1}{0}", marker, text) : text;
        }
        if (const std::string& link = style.link.empty() ? piece.image : style.link;
            !link.empty()) {
            const std::string url = replace_all(replace_all(link, "|", "%7C"), "]", "%5D");
            text =
                link == piece.text ? fmt::format("[{}]", url) : fmt::format("[{}|{}]", text, url);
        }
        out.append(wiki_escaped(piece.text.substr(0, core.begin)))
            .append(text)
            .append(wiki_escaped(piece.text.substr(core.end)));
    }
    return out;
}

std::string wiki_block(const Element& element, const std::string& markers);

std::string wiki_list(const Element& list, const std::string& markers) {
    std::vector<std::string> lines;
    for (const Element& item : list.children) {
        lines.push_back(markers + (!item.done ? "" : *item.done ? " ☑" : " ☐"));
        for (const Element& child : item.children) {
            const bool is_first = &child == item.children.data() && child.kind == Kind::Paragraph;
            lines.back() += (is_first ? " " : "\n") + wiki_block(child, markers);
        }
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

std::string wiki_table(const Element& table) {
    std::vector<std::string> lines;
    for (const Element& row : table.children) {
        std::string& line = lines.emplace_back();
        for (const Element& cell : row.children) {
            line += fmt::format("{}{} ", cell.header ? "||" : "|", wiki_line(flatten({cell})));
        }
        line += line.starts_with("||") ? "||" : "|";
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

// Nothing can be escaped in either macro, so it takes one that the code does not close.
std::string wiki_code(const Element& element) {
    std::string code = element.pieces.at(0).text;
    const bool is_plain = element.language.empty() || !is_plain_name(element.language) ||
                          code.find("{code") != std::string::npos;
    if (is_plain) {
        code = replace_all(std::move(code), "{noformat", "{\u200bnoformat");
    }
    return fmt::format("{{{}}}\n{}{}{{{}}}", is_plain ? "noformat" : "code:" + element.language,
                       code, code.ends_with('\n') ? "" : "\n", is_plain ? "noformat" : "code");
}

std::string wiki_block(const Element& element, const std::string& markers) {
    switch (element.kind) {
        case Kind::Heading:
            return fmt::format("h{}. {}", element.number, wiki_line(element.pieces));
        case Kind::Code:
            return wiki_code(element);
        case Kind::Quote:
            return "{quote}\n" + write_wiki(element.children) + "\n{quote}";
        case Kind::Bullets:
            return wiki_list(element, markers + "*");
        case Kind::Numbers:
            return wiki_list(element, markers + "#");
        case Kind::Rule:
            return "----";
        case Kind::Table:
            return wiki_table(element);
        default:
            return wiki_line(flatten({element}));
    }
}

}  // namespace

std::string write_wiki(const Elements& elements) {
    std::string out;
    for (const Element& element : elements) {
        out += (out.empty() ? "" : "\n\n") + wiki_block(element, "");
    }
    return out;
}

}  // namespace squads::rich
