// A ticket as the files of a story: intake.md and its attachments.
#pragma once

#include <squads/ticket.hpp>

#include "layout.hpp"

namespace squads::stories {

struct KeptFile {
    std::string file;  // Its name in attachments/.
    std::optional<std::int64_t> size;
    bool saved = false;
    std::string reason;  // If not.
    SQUADS_FIELDS(file, size, saved, reason)
};

// One that is too large or is gone is noted and left out; any other failure is thrown. With a
// limit of 0, none is fetched.
std::vector<KeptFile> download_attachments(const Host& host, const Ticket& ticket,
                                           const fs::path& folder, double most_megabytes);

// A ticket without a URL is the user's own words.
std::string write_intake(const std::string& feature, const Ticket& ticket,
                         const std::vector<KeptFile>& files);

}  // namespace squads::stories
