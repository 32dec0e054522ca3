#pragma once

#include <squads/operation.hpp>

namespace squads::signin {

// From a terminal, a line that is not shown as it is typed; otherwise all of stdin.
std::string read_secret(const std::string& prompt);

// Gives the terminal to a program until it ends, and returns its exit status. What it prints goes
// to stderr, so that stdout has only the reply.
int hand_over(const Row& argv);

}  // namespace squads::signin
