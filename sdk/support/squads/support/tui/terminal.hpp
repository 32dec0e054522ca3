// The only code that knows ncurses. The terminal is taken over for as long as this lives.
#pragma once

#include <squads/support/tui/key.hpp>
#include <squads/support/tui/signals.hpp>
#include <squads/support/tui/styled.hpp>

struct screen;

namespace squads::tui {

class Terminal {
public:
    // Refuses if there is none. Call it before there are other threads. `instead` is the hint of
    // that error, and of the constructor's for a terminal that cannot be drawn on.
    static void require(std::string instead);

    Terminal();
    Terminal(const Terminal&) = delete;
    ~Terminal();

    // Takes the size that the window now has.
    static Size measure();
    void draw(const Lines& lines) const;

    // The next key that has been typed. It does not wait.
    std::optional<Key> read_key();

    // Acts on a new size and on Ctrl-Z. Returns false for a signal that ends the program.
    static bool obey(const Signals& signals, Size& size);

private:
    std::optional<Key> function_key(int code);
    std::optional<Key> character_key(wchar_t character);

    ::screen* screen_ = nullptr;
    bool coloured_ = false;
    std::optional<std::string> pasted_;  // So far, while a paste arrives.
};

}  // namespace squads::tui
