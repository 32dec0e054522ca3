// Finds, in what an agent says, the parts that are meant for others.
#pragma once

#include <squads/orders.hpp>

namespace squads::runner {

struct Mention {
    MessageKind kind;
    std::string to;
    std::string text;
    bool operator==(const Mention&) const = default;
};

// "@name text" and "Decision: text", "Finding: text" or "Convention: text", at the beginning of a
// line, outside code. Each lasts until an empty line, or the next of them.
std::vector<Mention> find_mentions(std::string_view text);

}  // namespace squads::runner
