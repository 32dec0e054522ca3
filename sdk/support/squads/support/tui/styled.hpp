// Lines of text as a screen takes them. Whatever text goes in is made printable here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace squads::tui {

enum class Tone { Plain, Faint, Strong, Good, Bad, Busy, Wary };

struct Size {
    size_t width = 0;
    size_t height = 0;
};

class Line {
public:
    struct Piece {
        std::string text;
        Tone tone = Tone::Plain;
        bool reversed = false;
    };

    Line() = default;
    explicit Line(std::string_view text, Tone tone = Tone::Plain) { add(text, tone); }

    Line& add(std::string_view text, Tone tone = Tone::Plain);
    Line& add(const Line& more);

    // Cuts it, or fills it with `filler`, to exactly this width.
    Line& fit(size_t columns, std::string_view filler = " ");
    Line& reverse();

    size_t width() const;
    std::string text() const;
    const std::vector<Piece>& pieces() const { return pieces_; }

private:
    std::vector<Piece> pieces_;
};

using Lines = std::vector<Line>;

inline size_t less(size_t amount, size_t taken) {
    return amount > taken ? amount - taken : 0;
}

// The first and the last UTF-8 character; empty if the text is.
std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);

void append(Lines& lines, const Lines& more);

// One line with `right` at its right edge. `left` gives way.
Line spread(Line left, const Line& right, size_t width);

// All of the text, broken after spaces where it can be. Lines after the first are indented as far
// as `lead` reaches, so that none can pass for a line of the screen's own.
Lines wrap(const Line& lead, std::string_view text, Tone tone, size_t width);

}  // namespace squads::tui
