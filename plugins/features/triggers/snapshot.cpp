#include "snapshot.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <squads/support/processes.hpp>
#include <thread>

namespace squads::triggers {

fs::path own_folder(const Host& host, bool create) {
    const Places& places = host.places();
    fs::path folder = places.state / "triggers" /
                      fmt::format("{:016x}", std::hash<std::string>()(places.project.native()));
    for (const fs::path& each : {places.state, folder}) {
        if (create && !is_folder(each)) {
            make_folders(each);
            fs::permissions(each, fs::perms::owner_all);
        }
    }
    return folder;
}

Snapshot Snapshot::load(const Host& host) {
    const fs::path path = own_folder(host) / "synced.json";
    Snapshot snapshot;
    try {
        snapshot = from_text<Snapshot>(read_file_if_present(path).value_or("{}"));
    } catch (const Json::exception&) {
        throw failed("damaged", path.string() + " is damaged",
                     "Delete it, then `squads trigger sync`.");
    }
    if (snapshot.format != Snapshot().format) {
        throw invalid("too_new", path.string() + " was written by a later release of squads",
                      "Update squads.");
    }
    return snapshot;
}

void Snapshot::save(const Host& host) const {
    replace_file(own_folder(host, true) / "synced.json", to_text(*this));
}

const Trigger& Snapshot::find(const std::string& name) const {
    const std::string wanted = fold_case(name);
    const Trigger* found = nullptr;
    Row names;
    for (const Trigger& trigger : triggers) {
        names.push_back(trigger.name);
        if (trigger.fold_name() != wanted && fold_case(trigger.id()) != wanted) {
            continue;
        }
        if (found != nullptr) {
            throw invalid("ambiguous", fmt::format("several squads have a trigger '{}'", name),
                          fmt::format("Write {} or {}.", found->id(), trigger.id()));
        }
        found = &trigger;
    }
    if (found == nullptr) {
        throw invalid("unknown_trigger", fmt::format("no trigger '{}' has been synced", name),
                      std::string(trim(suggest(name, names) +
                                       " `squads trigger sync` reads new ones from SQUAD.md.")));
    }
    return *found;
}

Descriptor take_turn(const Host& host, std::chrono::milliseconds patience) {
    const fs::path path = own_folder(host, true) / "turn.lock";
    Descriptor lock = open_file(path, O_RDWR | O_CREAT, 0600);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            throw io_error("lock", path);
        }
        if (std::chrono::steady_clock::now() >= deadline) {
            throw failed("busy", "another scheduler of this project is in the middle of a tick",
                         "Try again in a moment.");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return lock;
}

void require_user(std::string_view action) {
    if (!environment("SQUADS_RUN_ID").empty() || !enclosing_attempt().empty()) {
        throw invalid("forbidden", fmt::format("an agent of a run cannot {}", action));
    }
}

}  // namespace squads::triggers
