#include "sources.hpp"

#include <fmt/format.h>

#include <fstream>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/transcripts/speech.hpp>

#include "extraction.hpp"

namespace squads::conversations {
namespace {

using transcripts::SessionFile;
using transcripts::Speech;

constexpr size_t ending_bytes = 256;
constexpr std::int64_t commit_interval_ms = 1000;

struct Bookmark {
    std::int64_t stamp = 0;
    std::string project;
    std::string session;
    bool ignored = false;  // It is an extraction's own conversation.
    size_t read = 0;
    std::int64_t ending = 0;
};

std::int64_t stamp_of(const SessionFile& file) {
    return file.changed.time_since_epoch().count() + static_cast<std::int64_t>(file.size);
}

std::int64_t ending_at(const fs::path& path, size_t offset) {
    return digest_of(read_span(path, {offset - std::min(offset, ending_bytes), offset}));
}

bool lies_elsewhere(const Bookmark& bookmark, const std::string& project) {
    return !project.empty() && !bookmark.project.empty() && bookmark.project != project;
}

Bookmark bookmark_of(Archive& archive, const SessionFile& file) {
    Query row = archive.database.query("SELECT * FROM files WHERE path = ?", file.path.native());
    if (!row.next()) {
        return {};
    }
    return {row.integer(1),
            row.text(2),
            row.text(3),
            row.integer(4) != 0,
            static_cast<size_t>(row.integer(5)),
            row.integer(6)};
}

void keep_speech(Archive& archive, const SessionFile& file, const Speech& speech,
                 const Bookmark& bookmark) {
    using namespace std::chrono;
    Message message;
    message.session = bookmark.session.empty() ? file.path.stem().string() : bookmark.session;
    message.folder = bookmark.project;
    message.at = parse_iso_time(speech.time)
                     .value_or(duration_cast<milliseconds>(
                                   file_clock::to_sys(file.changed).time_since_epoch())
                                   .count());
    for (const auto& [role, text] :
         {std::pair("thinking", &speech.thinking), std::pair(speech.role.c_str(), &speech.text)}) {
        if (!text->empty()) {
            message.role = role;
            message.content = *text;
            archive.add(message);
        }
    }
}

// Another project's file is read only as far as the line that names its folder.
void read_on(Archive& archive, const SessionFile& file, const std::string& project,
             Bookmark& bookmark) {
    std::ifstream stream(file.path);
    stream.seekg(static_cast<std::streamoff>(bookmark.read));
    for (std::string line; !bookmark.ignored && std::getline(stream, line);) {
        const Speech speech = transcripts::read_speech(line);
        if (bookmark.project.empty()) {
            bookmark.project = archive.project_of(speech.folder);
        }
        bookmark.session = speech.session.empty() ? bookmark.session : speech.session;
        if (lies_elsewhere(bookmark, project)) {
            return;
        }
        bookmark.ignored = speech.role == "user" && is_extraction_prompt(speech.text);
        if (!bookmark.ignored && !bookmark.project.empty()) {
            keep_speech(archive, file, speech, bookmark);
        }
        // A last line without its line feed may be unfinished, so it is read again.
        bookmark.read += stream.eof() ? 0 : line.size() + 1;
    }
    bookmark.stamp = stamp_of(file);
}

void read_transcript(Archive& archive, const SessionFile& file, const std::string& project) {
    Bookmark bookmark = bookmark_of(archive, file);
    try {
        if (bookmark.ending != ending_at(file.path, bookmark.read)) {
            bookmark = {};
        }
    } catch (const Error& error) {
        archive.host.warn(error.what());
        return;
    }
    read_on(archive, file, project, bookmark);
    archive.place_session(bookmark.session, bookmark.project);
    archive.database.execute(
        "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", file.path.native(), bookmark.stamp,
        bookmark.project, bookmark.session, std::int64_t{bookmark.ignored},
        static_cast<std::int64_t>(bookmark.read), ending_at(file.path, bookmark.read));
}

std::vector<SessionFile> unread_files(Archive& archive, const std::string& project) {
    std::vector<SessionFile> files = transcripts::stored_sessions();
    const Transaction transaction(archive.database, Transaction::Mode::Read);
    std::erase_if(files, [&](const SessionFile& file) {
        const Bookmark bookmark = bookmark_of(archive, file);
        return bookmark.stamp == stamp_of(file) || lies_elsewhere(bookmark, project);
    });
    // The index takes rising ids fastest.
    std::ranges::reverse(files);
    return files;
}

}  // namespace

void read_transcripts(Archive& archive, const std::string& project) {
    const std::vector<SessionFile> files = unread_files(archive, project);
    for (size_t done = 0; done < files.size();) {
        if (done > 0) {
            archive.host.progress(
                fmt::format("Reading conversations: {} of {}", done, files.size()));
        }
        Transaction transaction(archive.database, Transaction::Mode::Write);
        const std::int64_t began = now_ms();
        do {
            read_transcript(archive, files[done++], project);
        } while (done < files.size() && now_ms() - began < commit_interval_ms);
        transaction.commit();
    }
}

void ask_bridge(Archive& archive, const Filter& filter) {
    // The stack's own bridge writes to this very archive.
    if (trim(environment("SQUADS_BRIDGE_URL")).empty()) {
        return;
    }
    std::vector<Message> messages;
    try {
        messages = archive.host.get<std::vector<Message>>("conversations.from_bridge", filter);
    } catch (const Error& error) {
        archive.host.warn(fmt::format("going on without the bridge: {}", error.what()));
        return;
    }
    archive.add_all(messages);
}

}  // namespace squads::conversations
