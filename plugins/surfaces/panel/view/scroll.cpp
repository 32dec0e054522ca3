#include "scroll.hpp"

#include <algorithm>

namespace squads::panel {
namespace {

Position moved_up(const Document& document, Position from, size_t lines) {
    while (lines > from.line && from.part > 0) {
        lines -= from.line;
        --from.part;
        from.line = document.lines_of(from.part).size();
    }
    return {from.part, less(from.line, lines)};
}

Position moved_down(const Document& document, Position from, size_t lines) {
    for (from.line += lines; from.part < document.parts; ++from.part) {
        const size_t size = document.lines_of(from.part).size();
        if (from.line < size) {
            break;
        }
        from.line -= size;
    }
    return from;
}

Position last_top(const Document& document, size_t height) {
    return moved_up(document, {document.parts, 0}, height);
}

Position top_of(const Document& document, const Scroll& scroll, size_t height) {
    const Position last = last_top(document, height);
    // A part has fewer lines once the screen is wider, so a position may lie beyond its part.
    return scroll ? std::min(moved_down(document, *scroll, 0), last) : last;
}

}  // namespace

Document document_of(Lines lines) {
    const size_t parts = lines.size();
    return {parts, [lines = std::move(lines)](size_t part) { return Lines{lines[part]}; }};
}

Lines in_sight(const Document& document, const Scroll& scroll, size_t height) {
    Lines shown;
    for (Position at = top_of(document, scroll, height);
         at.part < document.parts && shown.size() < height; at = {at.part + 1, 0}) {
        Lines lines = document.lines_of(at.part);
        for (; at.line < lines.size() && shown.size() < height; ++at.line) {
            shown.push_back(std::move(lines[at.line]));
        }
    }
    return shown;
}

bool shows_end(const Document& document, const Scroll& scroll, size_t height) {
    return top_of(document, scroll, height) == last_top(document, height);
}

Scroll scrolled(const Document& document, const Scroll& scroll, size_t height, long lines) {
    const Position top = top_of(document, scroll, height);
    const Position moved = lines < 0 ? moved_up(document, top, static_cast<size_t>(-lines))
                                     : moved_down(document, top, static_cast<size_t>(lines));
    return moved < last_top(document, height) ? Scroll(moved) : std::nullopt;
}

}  // namespace squads::panel
