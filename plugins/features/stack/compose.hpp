// The services that run in containers, through `docker compose` and the shipped file.
#pragma once

#include "stack.hpp"

namespace squads::stack::compose {

// Whether both compose and an engine answer.
bool is_available(const Host& host);

void up(const Stack& stack, const Row& names);

// Stops those and their companions, which are called NAME-..., or removes `all` containers.
// Volumes stay. Returns those of the names that were running.
Row down(const Stack& stack, const Row& names, bool all);

Row running(const Stack& stack);
std::string log(const Stack& stack, const std::string& name, size_t lines);

}  // namespace squads::stack::compose
