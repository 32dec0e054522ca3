// All that the tools can see: the workspace's files that are neither ignored nor secret, and the
// run's artifacts. A path counts as what it leads to, and is then opened without following a link.
#pragma once

#include <squads/attempt.hpp>
#include <squads/support/files.hpp>

namespace squads::api {

// The code of the Error for a path that may not be seen.
inline constexpr const char* withheld_code = "withheld";

class ProjectFiles {
public:
    explicit ProjectFiles(const AttemptSpec& spec);

    // The files at or below a path: from the workspace, or in full if they are artifacts.
    Row below(const std::string& path);

    // The name that below() has for what a path leads to, which is empty for the workspace.
    std::string locate(const std::string& path) const;

    // The text of a file.
    std::string read(const std::string& path);

private:
    const Row& visible();

    fs::path root_;
    fs::path artifacts_;
    fs::path scratch_;
    std::optional<Row> visible_;  // In order.
};

}  // namespace squads::api
