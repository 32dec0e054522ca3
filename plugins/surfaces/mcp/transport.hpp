// The two things that `squads mcp` does with its stdin and stdout.
#pragma once

#include <squads/support/files.hpp>

#include "protocol.hpp"

namespace squads::mcp {

// Answers each line, until stdin ends or nobody reads stdout.
void serve_stdio(const Server& server);

// Copies bytes both ways, until the runner closes its socket.
void pipe_stdio_to(const fs::path& socket);

}  // namespace squads::mcp
