// State and a key give the next state, and perhaps an action.
#pragma once

#include "state.hpp"

namespace squads::panel {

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

std::optional<Action> press(State& state, const Key& key);

}  // namespace squads::panel
