// The services that run in containers, through `docker compose` and the shipped file.
#pragma once

#include "stack.hpp"

namespace squads::stack::compose {

// Whether both compose and an engine answer.
bool is_available(const Host& host);

void up(const Stack& stack, const Row& names);

// All containers, if none is named. Volumes stay.
void down(const Stack& stack, const Row& names);

Row running(const Stack& stack);
std::string log(const Stack& stack, const std::string& name, size_t lines);

}  // namespace squads::stack::compose
