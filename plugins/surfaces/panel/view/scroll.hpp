// Scrolling through text that is too long to lay out whole at each redraw.
#pragma once

#include <functional>
#include <optional>
#include <squads/support/tui/styled.hpp>

namespace squads::panel {

using namespace tui;

// Only the parts in sight are asked for. Each has at least one line.
struct Document {
    size_t parts = 0;
    std::function<Lines(size_t)> lines_of;
};

struct Position {
    size_t part = 0;
    size_t line = 0;
    auto operator<=>(const Position&) const = default;
};

// The first line in sight. With none, the view keeps to the end as the document grows.
using Scroll = std::optional<Position>;

Document document_of(Lines lines);

Lines in_sight(const Document& document, const Scroll& scroll, size_t height);
bool shows_end(const Document& document, const Scroll& scroll, size_t height);
Scroll scrolled(const Document& document, const Scroll& scroll, size_t height, long lines);

}  // namespace squads::panel
