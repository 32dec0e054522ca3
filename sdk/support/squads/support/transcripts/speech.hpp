// What was said in the conversations that Claude Code, pi and Codex have stored (library
// squads-speech).
#pragma once

#include <squads/support/files.hpp>

namespace squads::transcripts {

struct SessionFile {
    const char* assistant;
    fs::path path;
    fs::file_time_type changed;
    size_t size = 0;
    bool is_callers = false;  // That session has started this command.
};

// The caller's first, and then the newest. Subagents' are left out.
std::vector<SessionFile> stored_sessions();

// One line of such a file. Whatever it does not say is empty.
struct Speech {
    std::string folder;
    bool unattended = false;
    std::string session;
    std::string time;  // ISO 8601.
    std::string role;  // "user" or "assistant".
    std::string text;  // Without tool calls, their results, and what the assistant has added.
    std::string thinking;
};

Speech read_speech(std::string_view line);

}  // namespace squads::transcripts
