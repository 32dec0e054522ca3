// The event logs in .squad/runs, and how many of them are kept. Ours is ID/events.jsonl, and
// squad-kit's is ID.events.jsonl. A planning run of ours has a link of that name too.
#pragma once

#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::history {

inline fs::path runs_folder(const fs::path& project) {
    return project / ".squad/runs";
}

// Of planning runs and of the others alike, the newest 5 logs stay as they are, the next 15 are
// gzipped and the rest are removed. It touches no other file, and no run that is going on.
void retain_logs(const Host& host, const fs::path& project);

// Points ID.events.jsonl[.gz] at the run's log as that now is.
void link_log(const fs::path& runs, const std::string& id);

// Gzipped or not; nothing if it is gone.
std::optional<std::string> read_log(const fs::path& runs, const std::string& id);

}  // namespace squads::history
