#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/node.hpp>
#include <squads/support/transcripts/speech.hpp>

namespace squads::transcripts {
namespace {

struct Store {
    const char* assistant;
    fs::path folder;
    std::string own_session;  // Its id, if that assistant has started this command.
};

// Assistants record the instructions that they add, and the output of a `!` command, as if the user
// had typed them.
bool is_added_context(std::string_view text) {
    return std::ranges::any_of(
        std::array{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions",
                   "<system-reminder>", "<local-command-", "<bash-stdout>", "<bash-stderr>",
                   "<task-notification>", "<user_shell_command>"},
        [&](const char* opening) { return text.starts_with(opening); });
}

// The text under `key` in each block whose type ends with that word.
std::string words_in(Node content, const char* key) {
    std::vector<std::string> pieces{key == std::string_view("text") ? content.text() : ""};
    for (const auto& [index, block] : content.entries()) {
        pieces.push_back(block["type"].text().ends_with(key) ? block[key].text() : "");
    }
    std::erase_if(pieces, [](const std::string& piece) {
        return trim(piece).empty() || is_added_context(trim(piece));
    });
    return std::string(trim(fmt::to_string(fmt::join(pieces, "\n"))));
}

}  // namespace

// The three formats have no key in common that means two things, so one reader serves them all.
Speech read_speech(std::string_view line) {
    const Json json = parse_json_if_any(line);
    const Node record(json);
    const Node payload = record["payload"];
    const Node header = record["type"] == "session_meta" ? payload : record;
    const bool is_header = record["type"] == "session_meta" || record["type"] == "session";
    Speech speech{header["cwd"].text(),
                  record["entrypoint"] == "sdk-cli" || payload["source"] == "exec",
                  header[is_header ? "id" : "sessionId"].text(), record["timestamp"].text()};
    const Node message = record["type"] == "response_item" ? payload : record["message"];
    if (message["type"] == "reasoning") {
        speech.thinking = words_in(message["summary"], "text");
    }
    const bool is_speech = record["type"] == "user" || record["type"] == "assistant" ||
                           record["type"] == "message" || record["type"] == "response_item";
    if (!is_speech || record["isSidechain"].is_true() || record["isMeta"].is_true() ||
        (message["role"] != "user" && message["role"] != "assistant")) {
        return speech;
    }
    speech.role = message["role"].text();
    speech.text = words_in(message["content"], "text");
    speech.thinking = words_in(message["content"], "thinking");
    return speech;
}

std::vector<SessionFile> stored_sessions() {
    const std::string pi_folder = environment("PI_CODING_AGENT_SESSION_DIR");
    const Store stores[] = {
        {"Claude Code", own_folder("CLAUDE_CONFIG_DIR", ".claude") + "/projects",
         environment("CLAUDE_CODE_SESSION_ID")},
        {"pi", pi_folder.empty() ? own_folder("PI_CODING_AGENT_DIR", ".pi/agent") + "/sessions"
                                 : pi_folder},
        {"Codex", own_folder("CODEX_HOME", ".codex") + "/sessions",
         environment("CODEX_THREAD_ID")}};
    std::vector<SessionFile> files;
    for (const Store& store : stores) {
        std::error_code error;
        for (fs::recursive_directory_iterator file(
                 store.folder, fs::directory_options::skip_permission_denied, error);
             file != fs::recursive_directory_iterator(); file.increment(error)) {
            const fs::path& path = file->path();
            if (!path.native().ends_with(".jsonl") ||
                path.parent_path().filename() == "subagents") {
                continue;
            }
            // Only an ordinary file has a size.
            if (const size_t size = file->file_size(error); !error) {
                files.push_back({store.assistant, path, file->last_write_time(error), size,
                                 !store.own_session.empty() &&
                                     path.stem().string().ends_with(store.own_session)});
            }
        }
    }
    std::ranges::sort(files, std::greater(), [](const SessionFile& file) {
        return std::pair(file.is_callers, file.changed);
    });
    return files;
}

}  // namespace squads::transcripts
