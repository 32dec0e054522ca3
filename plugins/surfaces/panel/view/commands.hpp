// What the letter keys do to a run. Each gives an action, opens a dialog, or says why it cannot.
#pragma once

#include "state.hpp"

namespace squads::panel {

std::optional<Action> run_command(State& state, char letter);

// Opens the selection's question, or else the first that waits.
void review(State& state);
Action approval(const State& state);
TextInput denial(const State& state);

}  // namespace squads::panel
