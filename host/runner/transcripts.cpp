#include "runner/transcripts.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <squads/support/lines.hpp>
#include <squads/support/wildcards.hpp>

namespace squads::runner {

Transcripts::Transcripts(Loop& loop, Receive receive, Loop::Callback on_news)
    : loop_(loop),
      receive_(std::move(receive)),
      on_news_(std::move(on_news)),
      notifier_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    if (!notifier_) {
        throw io_error("follow", "an assistant's transcript");
    }
    changes_ = loop.when_readable(notifier_.get(), [this] {
        char events[4096];
        while (::read(notifier_.get(), events, sizeof events) > 0) {
        }
        catch_up();
        on_news_();
    });
}

void Transcripts::follow(const Transcript& transcript, bool from_end) {
    sought_.push_back(transcript);
    search(from_end);
    pause_ms_ = 0;
    keep_searching();
}

// Its folders may not exist yet, so a file can only be looked for; once found, it is watched.
void Transcripts::keep_searching() {
    static constexpr std::int64_t longest_pause_ms = 1000;
    timer_ = loop_.after(pause_ms_, [this] {
        if (!sought_.empty()) {
            pause_ms_ = std::min(pause_ms_ + 5 + pause_ms_ / 8, longest_pause_ms);
            keep_searching();
        }
        catch_up();
        on_news_();
    });
}

void Transcripts::search(bool from_end) {
    std::erase_if(sought_, [&](const Transcript& transcript) {
        const Row paths = paths_matching(transcript.folder, transcript.pattern);
        for (const std::string& path : paths) {
            std::error_code gone;
            const std::uintmax_t size = from_end ? fs::file_size(path, gone) : 0;
            if (files_.try_emplace(path, File{gone ? 0 : size}).second &&
                ::inotify_add_watch(notifier_.get(), fs::path(path).parent_path().c_str(),
                                    IN_MODIFY | IN_MOVED_TO) < 0 &&
                errno == ENOSPC) {
                throw failed("limit", "this machine can watch no more files",
                             "Raise fs.inotify.max_user_watches.");
            }
        }
        return !paths.empty() && !transcript.several;
    });
}

void Transcripts::read(const std::string& path, File& file) {
    constexpr std::uint64_t piece = 1 << 20;
    std::error_code gone;
    const std::uintmax_t size = fs::file_size(path, gone);
    if (!gone && size < file.read) {
        file = {};  // It was written anew. A call that is reported again only replaces itself.
    }
    while (!gone && file.read < size) {
        const std::string bytes = read_span(path, {file.read, std::min(size, file.read + piece)});
        file.read = bytes.empty() ? size : file.read + bytes.size();
        const size_t whole = bytes.rfind('\n') + 1;
        if (whole > 0) {
            receive_(std::exchange(file.unfinished, {}).append(bytes, 0, whole));
        }
        file.unfinished.append(bytes, whole, file.unfinished.size() < max_line_bytes ? piece : 0);
    }
}

void Transcripts::catch_up() {
    search(false);
    for (auto& [path, file] : files_) {
        read(path, file);
    }
}

void Transcripts::finish() {
    catch_up();
    changes_.reset();
    timer_.reset();
}

}  // namespace squads::runner
