// The lead's own conversation, as its assistant has stored it.
#pragma once

#include <squads/host.hpp>

namespace squads::teams {

struct LeadConversation {
    std::string assistant;
    std::filesystem::path file;
    std::string text;  // Its end: what was said, without tool calls and their results.
};

// That of the assistant which started this command, else the project's newest that a person held.
// Refuses a project that has none.
LeadConversation lead_conversation(const Places& places);

}  // namespace squads::teams
