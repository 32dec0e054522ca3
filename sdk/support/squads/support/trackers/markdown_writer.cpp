// cmark's own writer escapes so much that its output is hard to read, and cannot be given a table.
#include <fmt/format.h>

#include <span>
#include <squads/support/text.hpp>
#include <squads/support/trackers/rich_text.hpp>
#include <squads/untrusted.hpp>

namespace squads::rich {
namespace {

using Run = std::span<const Piece>;

constexpr auto npos = std::string_view::npos;

bool is_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

bool is_space(char letter) {
    return letter == ' ' || letter == '\n';
}

// The ends of the text count as the worst that could stand beside it.
bool needs_escape(std::string_view text, size_t at) {
    const char before = at > 0 ? text[at - 1] : '*';
    const char after = at + 1 < text.size() ? text[at + 1] : '*';
    switch (text[at]) {
        case '_':
            return !is_word(before) || !is_word(after);
        case '<':
            return after != ' ';
        case '&':
            return (is_word(after) || after == '#') && text.substr(at, 34).find(';') != npos;
        default:
            return std::string_view("\\`*[]~").find(text[at]) != npos;
    }
}

std::string escaped(std::string_view text) {
    std::string out;
    for (size_t at = 0; at < text.size(); ++at) {
        out += needs_escape(text, at) ? "\\" : "";
        out += text[at];
    }
    return out;
}

std::string code_span(const std::string& text) {
    const std::string line = replace_all(text, "\n", " ");
    const std::string ticks = line.find('`') == npos ? "`" : fence_for(line);
    const bool padded = ticks.size() > 1 || (line.starts_with(' ') && !trim(line).empty());
    return fmt::format("{0}{1}{2}{1}{0}", ticks, padded ? " " : "", line);
}

std::string destination(std::string_view url) {
    std::string out;
    for (const char letter : url) {
        out += static_cast<unsigned char>(letter) <= ' ' || letter == '<' || letter == '>'
                   ? fmt::format("%{:02X}", static_cast<int>(letter))
               : std::string_view("()\\`").find(letter) != npos ? std::string{'\\', letter}
                                                                : std::string(1, letter);
    }
    return out;
}

struct Emphasis {
    bool Style::* flag;
    const char* marker;
    const char* tag;
};

constexpr Emphasis emphases[] = {
    {&Style::struck, "~~", "del"}, {&Style::strong, "**", "strong"}, {&Style::emphasis, "*", "em"}};

// Whether a marker between these two is sure to be read as one.
bool can_mark(char outside, char inside) {
    return is_space(outside) ||
           (std::ispunct(static_cast<unsigned char>(outside)) != 0 && outside != '*' &&
            outside != '~' && (is_word(inside) || outside == '.' || outside == ','));
}

std::string emphasised(const std::string& text, const Emphasis& how, char before, char after) {
    const std::string_view core = trim(text);
    if (core.empty()) {
        return text;
    }
    const Span span = span_in(text, core);
    const bool plain = can_mark(span.begin > 0 ? ' ' : before, core.front()) &&
                       can_mark(span.end < text.size() ? ' ' : after, core.back());
    return text.substr(0, span.begin) +
           (plain ? fmt::format("{0}{1}{0}", how.marker, core)
                  : fmt::format("<{0}>{1}</{0}>", how.tag, core)) +
           text.substr(span.end);
}

template <class Key>
std::vector<Run> runs_of(Run pieces, Key key) {
    std::vector<Run> runs;
    while (!pieces.empty()) {
        size_t size = 1;
        while (size < pieces.size() && key(pieces[size].style) == key(pieces[0].style)) {
            ++size;
        }
        runs.push_back(pieces.first(size));
        pieces = pieces.subspan(size);
    }
    return runs;
}

std::string bare(Run pieces) {
    std::string out;
    for (const Piece& piece : pieces) {
        out += !piece.image.empty()
                   ? fmt::format("![{}]({})", escaped(piece.text), destination(piece.image))
               : piece.style.code ? code_span(piece.text)
                                  : escaped(piece.text);
    }
    return out;
}

// `before` and `after` are what stands beside the pieces, or a space for a marker of ours.
std::string styled(Run pieces, size_t level, char before, char after) {
    if (level == std::size(emphases)) {
        return bare(pieces);
    }
    const Emphasis& how = emphases[level];
    const std::vector<Run> runs =
        runs_of(pieces, [&](const Style& style) { return style.*how.flag; });
    std::string out;
    for (size_t index = 0; index < runs.size(); ++index) {
        const Piece* next = index + 1 < runs.size() ? runs[index + 1].data() : nullptr;
        const char left = out.empty() ? before : out.back();
        const char right = next == nullptr                                     ? after
                           : next->style == Style{} || is_space(next->text[0]) ? next->text[0]
                                                                               : '*';
        out += runs[index][0].style.*how.flag
                   ? emphasised(styled(runs[index], level + 1, ' ', ' '), how, left, right)
                   : styled(runs[index], level + 1, left, right);
    }
    return out;
}

std::string inline_text(const Pieces& untidy) {
    const Pieces pieces = tidy(untidy);
    std::string out;
    for (const Run run : runs_of(pieces, [](const Style& style) { return style.link; })) {
        const std::string& link = run[0].style.link;
        if (link.empty()) {
            const bool is_last = run.data() + run.size() == pieces.data() + pieces.size();
            out += styled(run, 0, out.empty() ? ' ' : ')', is_last ? ' ' : '[');
        } else if (run.size() == 1 && run[0].text == link && link.starts_with("http") &&
                   link.find("://") != npos && destination(link) == link) {
            out += "<" + link + ">";
        } else {
            if (out.ends_with('!')) {
                out.insert(out.size() - 1, "\\");
            }
            out += fmt::format("[{}]({})", styled(run, 0, '[', ']'), destination(link));
        }
    }
    return out;
}

std::string paragraph(const Pieces& pieces) {
    const std::string text = inline_text(pieces);
    std::vector<std::string> lines;
    for (const std::string_view part : split(text, '\n')) {
        std::string& line = lines.emplace_back(trim(part));
        const size_t digits = line.find_first_not_of("0123456789");
        if (digits == 0 && std::string_view("#>-+=|:").find(line[0]) != npos) {
            line.insert(0, "\\");
        } else if (digits > 0 && digits != npos && (line[digits] == '.' || line[digits] == ')') &&
                   (digits + 1 == line.size() || line[digits + 1] == ' ')) {
            line.insert(digits, "\\");
        }
    }
    return fmt::to_string(fmt::join(lines, "\\\n"));
}

std::string indented(std::string_view text, std::string_view first, std::string_view others) {
    std::string out;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view prefix = out.empty() ? first : others;
        out += fmt::format("{}{}{}", out.empty() ? "" : "\n", line.empty() ? trim(prefix) : prefix,
                           line);
    }
    return out.empty() ? std::string(trim(first)) : out;
}

std::string blocks(const Elements& elements, bool in_item);

// Two lists in a row are read as one unless their markers differ.
std::string list(const Element& element, bool other_marker) {
    std::vector<std::string> items;
    int number = element.number;
    for (const Element& item : element.children) {
        const std::string marker = element.kind == Kind::Numbers
                                       ? fmt::format("{}{} ", number++, other_marker ? ')' : '.')
                                       : fmt::format("{} ", other_marker ? '+' : '-');
        const char* box = !item.done ? "" : *item.done ? "[x] " : "[ ] ";
        items.push_back(
            indented(box + blocks(item.children, true), marker, std::string(marker.size(), ' ')));
    }
    return fmt::to_string(fmt::join(items, "\n"));
}

// A cell that spans several is followed by empty ones.
std::vector<std::vector<std::string>> grid_of(const Element& table) {
    constexpr size_t widest = 100;
    std::vector<std::vector<std::string>> grid;
    std::vector<size_t> taken_until(widest);
    for (const Element& row : table.children) {
        std::vector<std::string>& cells = grid.emplace_back();
        for (const Element& cell : row.children) {
            while (cells.size() < widest && taken_until[cells.size()] >= grid.size()) {
                cells.emplace_back();
            }
            const size_t first = cells.size();
            cells.push_back(
                replace_all(replace_all(inline_text(flatten({cell})), "|", "\\|"), "\n", "<br>"));
            for (size_t column = first; column < widest && column < first + cell.columns;
                 ++column) {
                taken_until[column] = grid.size() + cell.rows - 1;
            }
        }
    }
    return grid;
}

std::string table(const Element& element) {
    std::vector<std::vector<std::string>> grid = grid_of(element);
    size_t width = 0;
    std::ranges::for_each(grid, [&](const auto& cells) { width = std::max(width, cells.size()); });
    if (width == 0) {
        return {};
    }
    if (!std::ranges::all_of(element.children[0].children, &Element::header)) {
        grid.emplace(grid.begin());
    }
    grid[0].resize(width);
    grid.emplace(grid.begin() + 1, width, "---");
    std::vector<std::string> lines;
    for (std::vector<std::string>& cells : grid) {
        cells.resize(std::max<size_t>(cells.size(), 1));
        lines.push_back(fmt::format("| {} |", fmt::join(cells, " | ")));
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

std::string block(const Element& element, bool other_marker) {
    switch (element.kind) {
        case Kind::Heading: {
            std::string text = replace_all(inline_text(element.pieces), "\n", " ");
            if (text.ends_with(" #") || text.ends_with("##") || text == "#") {
                text.insert(text.size() - 1, "\\");
            }
            return text.empty() ? ""
                                : std::string(std::clamp(element.number, 1, 6), '#') + " " + text;
        }
        case Kind::Code: {
            const std::string& code = element.pieces.at(0).text;
            return fmt::format("{0}{1}\n{2}{3}{0}", fence_for(code),
                               one_line(replace_all(element.language, "`", "")), code,
                               code.empty() || code.ends_with('\n') ? "" : "\n");
        }
        case Kind::Quote:
            return indented(blocks(element.children, false), "> ", "> ");
        case Kind::Bullets:
        case Kind::Numbers:
            return list(element, other_marker);
        case Kind::Rule:
            return "***";
        case Kind::Table:
            return table(element);
        case Kind::Paragraph:
            return paragraph(element.pieces);
        default:
            return blocks(element.children, false);
    }
}

std::string blocks(const Elements& elements, bool in_item) {
    std::string out;
    std::optional<Kind> last;
    bool other_marker = false;
    for (const Element& element : elements) {
        const bool is_other = last == element.kind && !other_marker;
        const std::string text = block(element, is_other);
        if (text.empty()) {
            continue;
        }
        const bool is_tight = in_item && last == Kind::Paragraph &&
                              element.kind != Kind::Paragraph &&
                              (text.starts_with("- ") || text.starts_with("1. "));
        out += (out.empty() ? "" : is_tight ? "\n" : "\n\n") + text;
        last = element.kind;
        other_marker = is_other;
    }
    return out;
}

void add_lines(const Elements& elements, Pieces& out) {
    for (const Element& element : elements) {
        const bool after_marker = !out.empty() && out.back().text == "• ";
        if (!out.empty() && !after_marker && out.back().text != "\n") {
            out.push_back({"\n"});
        }
        if (element.kind == Kind::Item) {
            out.push_back({"• "});
        }
        if (element.kind != Kind::Code) {
            out.insert(out.end(), element.pieces.begin(), element.pieces.end());
            add_lines(element.children, out);
            continue;
        }
        for (const std::string_view line : split(element.pieces.at(0).text, '\n')) {
            out.insert(out.end(), {{std::string(line), {.code = true}}, {"\n"}});
        }
    }
}

}  // namespace

std::string write_markdown(const Elements& elements) {
    return blocks(elements, false);
}

Pieces flatten(const Elements& elements) {
    Pieces pieces;
    add_lines(elements, pieces);
    return pieces;
}

Pieces tidy(const Pieces& pieces) {
    Pieces out;
    for (Piece piece : pieces) {
        if (piece.image.empty() && !piece.style.code && trim(piece.text).empty() &&
            (out.empty() || out.back().style != piece.style)) {
            piece.style = {};
        }
        if (!piece.image.empty() && piece.text.empty()) {
            piece.text = "image";
        }
        if (!out.empty() && out.back().style == piece.style && out.back().image.empty() &&
            piece.image.empty()) {
            out.back().text += piece.text;
        } else if (!piece.text.empty()) {
            out.push_back(std::move(piece));
        }
    }
    const auto is_prose = [](const Piece& piece) {
        return !piece.style.code && piece.image.empty();
    };
    if (!out.empty() && is_prose(out.back())) {
        out.back().text.erase(out.back().text.find_last_not_of(" \t\n") + 1);
    }
    if (!out.empty() && is_prose(out.front())) {
        out.front().text.erase(0, out.front().text.find_first_not_of(" \t\n"));
    }
    std::erase_if(out, [](const Piece& piece) { return piece.text.empty(); });
    return out;
}

}  // namespace squads::rich
