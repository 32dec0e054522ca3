// pi's session files.
#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/pi.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

bool take(Value record, Reading& reading) {
    if (record["type"] == "session") {
        reading.earlier.session = record["id"].view();
        reading.earlier.folder = record["cwd"].view();
    } else if (const std::optional<Usage> usage = pi_usage(record)) {
        reading.report(*usage, record["timestamp"]);
    }
    return are_counts(record["message"]["usage"], {"input", "output"});
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        return {{own_folder("PI_CODING_AGENT_DIR", ".pi/agent") + "/sessions", "*.jsonl", 4},
                {environment("PI_CODING_AGENT_SESSION_DIR"), "*.jsonl", 2}};
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        read_records(path, bookmark, findings, {{"\"usage\"", "\"session\""}, take});
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "pi-detector", SQUADS_VERSION,
                "Finds pi's sessions, and reads their usage")
