// Reads an assistant's transcripts as they grow. It polls, as a cluster's homes are often on NFS.
#pragma once

#include <squads/attempt.hpp>
#include <squads/support/files.hpp>
#include <squads/support/wildcards.hpp>

namespace squads::remote {

class Following {
public:
    void follow(const Transcript& transcript, bool from_end) {
        sought_.push_back(transcript);
        search(from_end);
    }

    bool is_idle() const { return sought_.empty() && read_.empty(); }

    // The whole lines that are new.
    std::string catch_up() {
        search(false);
        std::string lines;
        for (auto& [path, read] : read_) {
            std::error_code gone;
            const size_t size = fs::file_size(path, gone);
            if (!gone && size != read) {
                read = size < read ? 0 : read;
                const std::string bytes = read_span(path, {read, size});
                const size_t whole = bytes.rfind('\n') + 1;
                lines.append(bytes, 0, whole);
                read += whole;
            }
        }
        return lines;
    }

private:
    void search(bool from_end) {
        std::erase_if(sought_, [&](const Transcript& transcript) {
            const Row paths = paths_matching(transcript.folder, transcript.pattern);
            for (const std::string& path : paths) {
                read_.try_emplace(path, from_end && is_file(path) ? fs::file_size(path) : 0);
            }
            return !paths.empty() && !transcript.several;
        });
    }

    std::vector<Transcript> sought_;
    std::map<std::string, size_t> read_;
};

}  // namespace squads::remote
