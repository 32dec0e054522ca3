// Which project and squad a folder belongs to. Many processes share one, so answers are kept.
#pragma once

#include <set>
#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::sessions {

class Locator {
public:
    explicit Locator(const Host& host) : host_(host) {}

    // A folder that is in no project stands for itself.
    const fs::path& project_of(const fs::path& folder);

    // Below the command's own project, or in one of its worktrees.
    bool is_here(const fs::path& folder);

private:
    const Host& host_;
    std::map<fs::path, fs::path> projects_;
};

std::map<std::string, std::optional<std::string>> squads_of(const Host& host,
                                                            const std::set<std::string>& folders);

// Whether the command's project has any of these, and is not merely the home folder.
bool project_has(const Host& host, std::initializer_list<const char*> marks);

}  // namespace squads::sessions
