// A run as an OTLP trace: one span for it, and one within that for each task.
#pragma once

#include <squads/report.hpp>
#include <squads/support/masking.hpp>

namespace squads::traces {

// What one service has been told of a run. After a resume it is told only the rest, so that it
// counts nothing twice.
struct Told {
    struct Task {
        TaskStatus status = TaskStatus::Pending;
        std::int64_t duration_ms = 0;
        Micros cost_micros = 0;
        Tokens tokens;
        SQUADS_FIELDS(status, duration_ms, cost_micros, tokens)
        bool operator==(const Task&) const = default;
    };

    int exports = 0;
    std::int64_t duration_ms = 0;
    std::map<std::string, Task> tasks;
    SQUADS_FIELDS(exports, duration_ms, tasks)
};

// An ExportTraceServiceRequest; `told` is brought up to date with it. It holds prompts, answers and
// errors' words only if there is a masker for them.
Json trace_of(const Host& host, const RunReport& run, const Masker* masker, Told& told);

}  // namespace squads::traces
