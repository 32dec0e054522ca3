// What the user has typed.
#pragma once

#include <string>

namespace squads::tui {

enum class KeyName {
    Character,
    Paste,  // Only ever text, whatever letters it has.
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Escape,
    Tab,
    BackTab,
    Backspace,
    Delete,
    EraseWord,
    EraseLine,
    Close
};

struct Key {
    KeyName name = KeyName::Character;
    std::string text;
};

}  // namespace squads::tui
