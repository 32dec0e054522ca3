// The panel's side that faces the user: it reads keys and updates, and draws after each batch.
#pragma once

#include "mailbox.hpp"
#include "view/state.hpp"

namespace squads::panel {

// Returns false if a signal or a lost terminal ended it, and not the user.
bool display(State& state, Mailbox<Request>& requests, Mailbox<Update>& updates);

}  // namespace squads::panel
