// Copilot CLI's transcripts. Each lies in a folder that is named as its session.
#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/copilot.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

bool take(Value record, Reading& reading) {
    const Value data = record["data"];
    if (const std::optional<Usage> usage = copilot_usage(record)) {
        reading.earlier.session = reading.path.parent_path().filename();
        reading.earlier.note = "itemized";
        reading.report(*usage, record["timestamp"]);
        return are_counts(data["usage"], {"inputTokens", "outputTokens"});
    }
    if (const std::string_view folder = data["context"]["cwd"].view(); !folder.empty()) {
        reading.earlier.folder = folder;
    }
    // A session that ends with calls made, and recorded none of them, is of a format unknown here.
    return record["type"] != "session.shutdown" || !reading.earlier.note.empty() ||
           data["totalApiDurationMs"].count() == 0 || data["accountingSnapshot"].exists();
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        return {{own_folder("COPILOT_HOME", ".copilot") + "/session-state", "*/events.jsonl", 2}};
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        read_records(path, bookmark, findings, {{"\"session."}, take});
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "copilot-detector", SQUADS_VERSION,
                "Finds Copilot CLI's sessions, and reads their usage")
