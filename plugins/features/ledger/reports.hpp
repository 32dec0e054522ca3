// What telemetry says of one session, paired with the calls that its transcripts have.
#pragma once

#include <squads/host.hpp>
#include <squads/telemetry.hpp>

#include "store.hpp"

namespace squads::ledger {

struct Report {
    std::int64_t at = 0;
    Account account;
    Tokens tokens;
};

struct Reports {
    std::map<std::int64_t, Report> paired;  // By the key of the transcript's call.
    std::vector<Report> alone;
};

// Telemetry and transcripts share no id that is always there. So a report is a transcript's call
// if their prompts have the same counts and they are near in time, and each is paired once.
Reports reports_of(Store& store, Name session);

Reply record_calls(const Host& host, const ReportedCalls& request);

}  // namespace squads::ledger
