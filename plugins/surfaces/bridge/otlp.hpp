// Reads model calls out of OTLP/HTTP JSON logs.
#pragma once

#include <squads/telemetry.hpp>

namespace squads::bridge {

struct Logs {
    std::vector<ReportedCall> calls;  // Claude Code's `api_request` events.
    size_t rejected = 0;              // Such events without a session, a time or counts.
};

// Refuses a document that is no export of logs.
Logs read_logs(const Json& document);

}  // namespace squads::bridge
