// Gemini CLI's transcripts. Older releases wrote each as one document, with a list of messages.
#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/gemini.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

void take_header(Value header, Reading& reading) {
    fs::path chats = reading.path.parent_path();
    reading.earlier.session = header["sessionId"].view();
    if (chats.filename() != "chats") {
        reading.earlier.session = chats.filename();  // That of a subagent's parent.
        chats = chats.parent_path();
    }
    reading.earlier.folder = trim(
        read_file_if_present(chats.parent_path() / ".project_root", max_input_bytes).value_or(""));
}

bool take_message(Value message, Reading& reading) {
    if (const std::optional<Usage> usage = gemini_usage(message)) {
        reading.report(*usage, message["timestamp"]);
    }
    return are_counts(message["tokens"], {"input", "output"});
}

bool take(Value record, Reading& reading) {
    if (record["sessionId"].exists()) {
        take_header(record, reading);
    }
    bool understood = take_message(record, reading);
    for (const Value list : {record["messages"], record["$set"]["messages"]}) {
        for (const Value message : list.items()) {
            understood &= take_message(message, reading);
        }
    }
    return understood;
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        return {{own_folder("GEMINI_CLI_HOME", ".") + "/.gemini/tmp", "*/chats/*.json*", 4}};
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        read_records(path, bookmark, findings, {{"\"tokens\"", "\"sessionId\""}, take});
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "gemini-detector", SQUADS_VERSION,
                "Finds Gemini CLI's sessions, and reads their usage")
