// Codex's transcripts. Each thread has one, a subagent's too.
#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/codex.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

// What `earlier.note` holds once the file has shown that it records each call by itself. Until
// then it holds the thread's id.
constexpr std::string_view itemized = "itemized";

void take_header(Value record, Reading& reading) {
    const Value meta = record["payload"];
    Earlier& earlier = reading.earlier;
    if (!earlier.session.empty()) {
        return;  // A fork repeats its parent's after its own.
    }
    earlier.note = earlier.session = meta["id"].text();
    earlier.folder = meta["cwd"].view();
    for (const Value root :
         {meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"], meta["session_id"]}) {
        if (!root.view().empty() && root != meta["id"].view()) {
            earlier.session = root.view();
        }
    }
    // A fork begins by writing its parent's counts again, with the time of the fork.
    earlier.replayed_until =
        meta["forked_from_id"].exists() ? reading.time(record["timestamp"]) + 1000 : 0;
}

std::string window_name(std::int64_t minutes) {
    return minutes % 1440 == 0 ? fmt::format("{}d", minutes / 1440)
           : minutes % 60 == 0 ? fmt::format("{}h", minutes / 60)
                               : fmt::format("{}m", minutes);
}

void take_limits(Value limits, std::int64_t at, const Findings& findings) {
    const std::string_view id = limits["limit_id"].view();
    for (const char* rank : {"primary", "secondary"}) {
        const Value limit = limits[rank];
        if (!limit["used_percent"].is_number()) {
            continue;
        }
        const std::int64_t minutes = limit["window_minutes"].count();
        const std::int64_t left = limit["resets_in_seconds"].count();
        findings.limit((minutes > 0 ? window_name(minutes) : rank) +
                           (id.empty() || id == "codex" ? "" : fmt::format(" {}", id)),
                       at, left > 0 ? at + left * 1000 : limit["resets_at"].count() * 1000,
                       limit["used_percent"].count());
    }
}

// Older releases tell of a call only by a running count, which they repeat now and then.
void take_count(Value record, Reading& reading) {
    const Value info = record["payload"]["info"];
    const Value total = info["total_token_usage"];
    const std::int64_t at = reading.time(record["timestamp"]);
    if (at < reading.earlier.replayed_until) {
        return;
    }
    take_limits(record["payload"]["rate_limits"], at, reading.findings);
    if (reading.earlier.note != itemized && total.exists()) {
        reading.report(
            {.call = fmt::format("{} {} {}", reading.earlier.note, total["input_tokens"].count(),
                                 total["output_tokens"].count()),
             .tokens = codex_tokens(info["last_token_usage"])},
            record["timestamp"]);
    }
}

bool take(Value record, Reading& reading) {
    const Value payload = record["payload"];
    if (std::optional<Usage> usage = codex_usage(record)) {
        // Local servers give the same ids to the replies of different turns.
        usage->call += fmt::format(" {} {}", payload["turn_id"].view(),
                                   payload["turn_token_usage"]["total_tokens"].count());
        reading.earlier.note = itemized;
        reading.report(*usage, record["timestamp"]);
        return are_counts(payload["usage"], {"input_tokens", "output_tokens"});
    }
    if (record["type"] == "session_meta") {
        take_header(record, reading);
    } else if (record["type"] == "turn_context") {
        reading.earlier.model = payload["model"].view();
    } else if (payload["type"] == "token_count") {
        take_count(record, reading);
        return are_counts(payload["info"]["last_token_usage"], {"input_tokens", "output_tokens"});
    }
    return true;
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        const std::string home = own_folder("CODEX_HOME", ".codex");
        return {{home + "/sessions", "*.jsonl", 4}, {home + "/archived_sessions", "*.jsonl", 4}};
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        read_records(path, bookmark, findings,
                     {{"\"token_", "\"session_meta\"", "\"turn_context\""}, take});
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "codex-detector", SQUADS_VERSION,
                "Finds Codex's sessions, and reads their usage")
