// Claude Code's transcripts: projects/FOLDER/SESSION.jsonl, and its subagents' under SESSION/.
#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

void take_limit(Value record, Reading& reading) {
    const Value quota = record["quotaLimits"].exists()
                            ? record["quotaLimits"]
                            : record["apiErrorParams"]["rate_limit_info"];
    std::string window = quota["rateLimitType"].text();
    window = replace_all(replace_all(window, "five_hour", "5h"), "seven_day", "7d");
    reading.findings.limit(window, reading.time(record["timestamp"]),
                           quota["resetsAt"].count() * 1000, 100);
}

std::string session_by_path(const fs::path& path) {
    const size_t end = path.native().rfind("/subagents/");
    return end == std::string::npos ? path.stem()
                                    : fs::path(path.native().substr(0, end)).filename();
}

bool take(Value record, Reading& reading) {
    if (record["type"] != "assistant") {
        return true;
    }
    const Value message = record["message"];
    const Value used = message["usage"];
    if (message["model"] == "<synthetic>") {
        if (record["error"] == "rate_limit") {
            take_limit(record, reading);
        }
        return true;
    }
    Earlier& earlier = reading.earlier;
    if (const std::string_view session = record["sessionId"].view(); !session.empty()) {
        earlier.session = session;
    } else if (earlier.session.empty()) {
        earlier.session = session_by_path(reading.path);
    }
    if (const std::string_view folder = record["cwd"].view(); !folder.empty()) {
        earlier.folder = folder;
    }
    const Value written = used["cache_creation"];
    const std::int64_t for_hour = written["ephemeral_1h_input_tokens"].count();
    // The request's id is no part of a call's: gateways give none, and a replay has a new one.
    Usage usage{
        .call = message["id"].text(),
        .model = message["model"].text(),
        .tokens = {.input = used["input_tokens"].count(),
                   .output = used["output_tokens"].count(),
                   .cache_write = std::max(used["cache_creation_input_tokens"].count(),
                                           written["ephemeral_5m_input_tokens"].count() + for_hour),
                   .cache_write_hour = for_hour,
                   .cache_read = used["cache_read_input_tokens"].count()},
        .cost_micros = to_micros(record["costUSD"].number())};
    if (usage.call.empty()) {
        usage.call = record["requestId"].view();
    }
    reading.report(usage, record["timestamp"]);
    return are_counts(used, {"input_tokens", "output_tokens", "cache_creation_input_tokens",
                             "cache_read_input_tokens"});
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        std::vector<TranscriptPlace> places;
        // Some releases kept their files in the second of these.
        for (const std::string& home : {own_folder("CLAUDE_CONFIG_DIR", ".claude"),
                                        own_folder("XDG_CONFIG_HOME", ".config") + "/claude"}) {
            places.push_back({home + "/projects", "*.jsonl", 6});
        }
        return places;
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        read_records(path, bookmark, findings, {{"\"usage\""}, take});
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "claude-detector", SQUADS_VERSION,
                "Finds Claude Code's sessions, and reads their usage")
