// The short views: `status`, `context`, and the text for the start of an assistant's session.
#pragma once

#include "standing.hpp"

namespace squads::activity {

// Puts the line on this project's sessions first in a view, and their counts in its data.
void add_sessions(const Host& host, Reply& reply);

Reply status(const Host& host, const ViewRequest& request);
Reply context(const Host& host, const ViewRequest& request);
Reply brief(const Host& host, const Nothing&);

}  // namespace squads::activity
