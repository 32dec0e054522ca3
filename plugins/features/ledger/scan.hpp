// Reads transcripts on several threads, which take turns to write what they have found.
#pragma once

#include "intake.hpp"

namespace squads::ledger {

// Returns a sentence on each file that could not be read. It commits now and then, but not at the
// end.
std::vector<std::string> scan(const Host& host, const std::vector<TranscriptFile>& files,
                              Intake& intake);

}  // namespace squads::ledger
