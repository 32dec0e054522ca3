#pragma once

#include <squads/host.hpp>

namespace squads::roster {

struct DetectRequest {
    std::filesystem::path folder;                               // The current one, if empty.
    std::optional<std::vector<std::filesystem::path>> folders;  // Several at once, in its place.
    SQUADS_FIELDS(folder, folders)
};

// Prints the name alone, with no line end, or nothing, for use in $(...).
Reply detect_squad(const Host& host, const DetectRequest& request);

}  // namespace squads::roster
