// The texts that can be scrolled: the four tabs, a question, and the help.
#pragma once

#include "state.hpp"

namespace squads::panel {

inline constexpr std::array<std::string_view, 4> tab_names{"Transcript", "Inbox", "Diff",
                                                           "Details"};

// The question or the help if one is open, and else the tab. It refers to `state`.
Document text_in_focus(const State& state, size_t width);

}  // namespace squads::panel
