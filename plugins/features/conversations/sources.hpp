// Brings the archive up to date from transcripts and from the bridge.
#pragma once

#include "archive.hpp"

namespace squads::conversations {

// What is new in this project's transcripts; in every project's, if it is empty.
void read_transcripts(Archive& archive, const std::string& project);

// What the bridge has, if one is configured. If it does not answer, that is a warning.
void ask_bridge(Archive& archive, const Filter& filter);

}  // namespace squads::conversations
