#include <squads/support/tui/styled.hpp>

#include <algorithm>
#include <squads/support/text.hpp>

namespace squads::tui {
namespace {

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

// Takes at least one character, however narrow the room.
std::string_view take_row(std::string_view& text, size_t room) {
    size_t end = 0;
    size_t after_space = 0;
    for (size_t width = 0; end < text.size();) {
        const std::string_view character = first_character(text.substr(end));
        width += display_width(character);
        if (width > room && end > 0) {
            end = after_space > 0 ? after_space : end;
            break;
        }
        end += character.size();
        after_space = character == " " && end > 1 ? end : after_space;
    }
    const std::string_view row = text.substr(0, end);
    text.remove_prefix(end);
    return row;
}

}  // namespace

Line& Line::add(std::string_view text, Tone tone) {
    if (!text.empty()) {
        pieces_.push_back({printable_line(text), tone});
    }
    return *this;
}

Line& Line::add(const Line& more) {
    pieces_.insert(pieces_.end(), more.pieces_.begin(), more.pieces_.end());
    return *this;
}

Line& Line::fit(size_t columns, std::string_view filler) {
    size_t used = 0;
    for (size_t kept = 0; kept < pieces_.size(); ++kept) {
        std::string& text = pieces_[kept].text;
        if (used + display_width(text) > columns) {
            text = fit_width(text, columns - used);
            pieces_.resize(kept + 1);
        }
        used += display_width(text);
    }
    std::string filling;
    for (; used < columns; ++used) {
        filling += filler;
    }
    return add(filling, filler == " " ? Tone::Plain : Tone::Faint);
}

Line& Line::reverse() {
    for (Piece& piece : pieces_) {
        piece.tone = Tone::Plain;
        piece.reversed = true;
    }
    return *this;
}

size_t Line::width() const {
    return display_width(text());
}

std::string Line::text() const {
    std::string text;
    for (const Piece& piece : pieces_) {
        text += piece.text;
    }
    return text;
}

std::string_view first_character(std::string_view text) {
    size_t end = 1;
    while (end < text.size() && continues_character(text[end])) {
        ++end;
    }
    return text.substr(0, end);
}

std::string_view last_character(std::string_view text) {
    size_t begin = less(text.size(), 1);
    while (begin > 0 && continues_character(text[begin])) {
        --begin;
    }
    return text.substr(begin);
}

void append(Lines& lines, const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
}

Line spread(Line left, const Line& right, size_t width) {
    return left.fit(less(width, right.width())).add(right).fit(width);
}

Lines wrap(const Line& lead, std::string_view text, Tone tone, size_t width) {
    const size_t indent = std::min(lead.width(), width * 2 / 3);
    const std::string shown = replace_all(printable(text), "\t", "    ");
    Lines lines;
    for (std::string_view rest : split(shown, '\n')) {
        do {
            Line line = lines.empty() ? lead : Line();
            lines.push_back(line.fit(indent).add(take_row(rest, width - indent), tone));
        } while (!rest.empty());
    }
    return lines.empty() ? Lines{lead} : lines;
}

}  // namespace squads::tui
