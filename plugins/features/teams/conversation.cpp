#include "conversation.hpp"

#include <fmt/format.h>

#include <ranges>
#include <squads/support/assistant.hpp>
#include <squads/support/node.hpp>
#include <thread>

#include "founding.hpp"

namespace squads::teams {
namespace {

constexpr size_t max_conversation_bytes = 40 << 10;

// Most of a file is tool results and the assistant's own records.
constexpr size_t head_bytes = 512 << 10;
constexpr size_t tail_bytes = 32 << 20;
constexpr size_t most_sessions = 300;

struct Store {
    const char* assistant;
    fs::path folder;
    std::string own_session;  // Its id, if that assistant has started this command.
};

struct SessionFile {
    const char* assistant;
    fs::path path;
    fs::file_time_type changed;
    bool is_callers = false;
};

// The three formats have no key in common that means two things, so one reader serves them all.
struct Entry {
    std::string folder;
    bool unattended = false;
    std::string role;
    std::string text;
};

// Codex records the instructions that it adds as if the user had typed them.
bool is_added_context(std::string_view text) {
    return std::ranges::any_of(
        std::array{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions",
                   "<system-reminder>", "<local-command-"},
        [&](const char* opening) { return text.starts_with(opening); });
}

Entry read_entry(std::string_view line) {
    const Json json = parse_json_if_any(line);
    const Node record(json);
    const Node payload = record["payload"];
    Entry entry{(record["type"] == "session_meta" ? payload : record)["cwd"].text(),
                record["entrypoint"] == "sdk-cli" || payload["source"] == "exec"};
    const Node message = record["type"] == "response_item" ? payload : record["message"];
    const bool is_speech = record["type"] == "user" || record["type"] == "assistant" ||
                           record["type"] == "message" || record["type"] == "response_item";
    if (!is_speech || record["isSidechain"].is_true() || record["isMeta"].is_true() ||
        (message["role"] != "user" && message["role"] != "assistant")) {
        return entry;
    }
    Row pieces{message["content"].text()};
    for (const auto& [index, block] : message["content"].entries()) {
        pieces.push_back(block["type"].text().ends_with("text") ? block["text"].text() : "");
    }
    std::erase_if(pieces, [](const std::string& piece) {
        return trim(piece).empty() || is_added_context(trim(piece));
    });
    entry.role = message["role"].text();
    entry.text = trim(fmt::to_string(fmt::join(pieces, "\n")));
    return entry;
}

// The caller's first, and then the newest.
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
            if (path.extension() == ".jsonl" && path.parent_path().filename() != "subagents" &&
                is_file(path)) {
                files.push_back({store.assistant, path, file->last_write_time(error),
                                 !store.own_session.empty() &&
                                     path.stem().string().ends_with(store.own_session)});
            }
        }
    }
    std::ranges::sort(files, std::greater(), [](const SessionFile& file) {
        return std::pair(file.is_callers, file.changed);
    });
    files.resize(std::min(files.size(), most_sessions));
    return files;
}

bool is_leads_session(const fs::path& path, const Places& places) {
    const auto is_within = [](const std::string& folder, const fs::path& top) {
        return (folder + "/").starts_with(top.string() + "/");
    };
    const std::string head = read_span(path, {0, head_bytes});
    bool is_here = false;
    for (const std::string_view line : split(head, '\n')) {
        const Entry entry = read_entry(line);
        if (!entry.folder.empty()) {
            is_here = is_within(entry.folder, places.project) ||
                      is_within(entry.folder, places.workspace);
        }
        if (entry.unattended || (!entry.folder.empty() && !is_here)) {
            return false;
        }
        if (!entry.text.empty()) {
            return is_here && !is_teammates_prompt(entry.text);
        }
    }
    return is_here;
}

std::string last_words(const fs::path& path) {
    const size_t size = fs::file_size(path);
    const std::string tail = read_span(path, {size - std::min(size, tail_bytes), size});
    const std::vector<std::string_view> lines = split(tail, '\n');
    std::string text;
    for (const std::string_view line : lines | std::views::reverse) {
        const Entry entry = read_entry(line);
        if (entry.text.empty()) {
            continue;
        }
        // One pasted log must not crowd out all the rest.
        const std::string turn =
            fmt::format("[{}]\n{}\n\n", entry.role, clip(entry.text, max_conversation_bytes / 2));
        if (text.size() + turn.size() > max_conversation_bytes) {
            break;
        }
        text.insert(0, turn);
    }
    std::erase(text, '\0');
    return std::string(trim(text));
}

// Claude Code writes its session a moment late, so a new one may not be there yet.
std::vector<SessionFile> settled_sessions() {
    constexpr int most_looks = 20;
    for (int looks = 1;; ++looks) {
        std::vector<SessionFile> files = stored_sessions();
        if (looks == most_looks || environment("CLAUDE_CODE_SESSION_ID").empty() ||
            (!files.empty() && files[0].is_callers && !last_words(files[0].path).empty())) {
            return files;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

}  // namespace

LeadConversation lead_conversation(const Places& places) {
    for (const SessionFile& file : settled_sessions()) {
        if (file.is_callers || is_leads_session(file.path, places)) {
            if (std::string text = last_words(file.path); !text.empty()) {
                return {file.assistant, file.path, std::move(text)};
            }
        }
    }
    throw invalid("no_conversation",
                  "there is no conversation to branch from: Claude Code, pi and Codex have stored "
                  "none for this project",
                  "Run this from within one of them, or spawn the teammate `fresh`.");
}

}  // namespace squads::teams
