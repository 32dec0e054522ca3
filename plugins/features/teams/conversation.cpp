#include "conversation.hpp"

#include <fmt/format.h>

#include <ranges>
#include <squads/support/transcripts/speech.hpp>
#include <thread>

#include "founding.hpp"

namespace squads::teams {
namespace {

using transcripts::SessionFile;

constexpr size_t max_conversation_bytes = 40 << 10;

// Most of a file is tool results and the assistant's own records.
constexpr size_t head_bytes = 512 << 10;
constexpr size_t tail_bytes = 32 << 20;
constexpr size_t most_sessions = 300;

bool is_leads_session(const fs::path& path, const Places& places) {
    const auto is_within = [](const std::string& folder, const fs::path& top) {
        return (folder + "/").starts_with(top.string() + "/");
    };
    const std::string head = read_span(path, {0, head_bytes});
    bool is_here = false;
    for (const std::string_view line : split(head, '\n')) {
        const transcripts::Speech entry = transcripts::read_speech(line);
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
        const transcripts::Speech entry = transcripts::read_speech(line);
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
        std::vector<SessionFile> files = transcripts::stored_sessions();
        files.resize(std::min(files.size(), most_sessions));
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
