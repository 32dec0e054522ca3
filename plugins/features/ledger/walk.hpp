// Finds the transcripts where the detectors say they are, and tells which have changed.
#pragma once

#include <squads/detector.h>

#include <future>
#include <list>
#include <set>
#include <squads/host.hpp>

#include "store.hpp"

namespace squads::ledger {

struct Reader {
    std::string tool;
    const squads_detector_v1* table = nullptr;
};

struct TranscriptFile {
    const Reader* reader = nullptr;
    std::string path;
    std::int64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t stamp = 0;  // It changes whenever the content may have.
    std::int64_t modified_at = 0;

    std::string bookmark;
    std::int64_t unread_bytes = 0;

    std::uint64_t device = 0;
    bool linked = false;  // Its path leads through a symbolic link.
};

struct Found {
    std::vector<TranscriptFile> files;
    std::vector<std::string> failures;  // Sentences, each on something that could not be read.
};

class Walk {
public:
    // Other threads walk, while this one loads the next detector and opens the ledger.
    explicit Walk(const Host& host);

    struct Changes {
        std::vector<TranscriptFile> unread;  // By path.
        std::vector<std::string> gone;
    };

    // These wait for it to end. The second takes the files that were found.
    const Found& found();
    Changes changes(Store& store);

private:
    std::list<Reader> readers_;
    std::vector<std::future<Found>> descents_;
    Found found_;                    // By path.
    std::set<std::string> aliases_;  // Other paths to the files found.
};

}  // namespace squads::ledger
