// The only code that knows ncurses. The terminal is the panel's for as long as this lives.
#pragma once

#include "view/keys.hpp"

struct screen;

namespace squads::panel {

class Terminal {
public:
    // Refuses if there is none that can show a panel. Call it before there are other threads.
    static void require();

    Terminal();
    Terminal(const Terminal&) = delete;
    ~Terminal();

    // Takes the size that the window now has.
    static Size measure();
    void draw(const Lines& lines) const;

    // The next key that has been typed. It does not wait.
    std::optional<Key> read_key();

    // Gives the terminal back until the process is continued.
    static void suspend();

private:
    std::optional<Key> function_key(int code);
    std::optional<Key> character_key(wchar_t character);

    ::screen* screen_ = nullptr;
    bool coloured_ = false;
    std::optional<std::string> pasted_;  // So far, while a paste arrives.
};

}  // namespace squads::panel
