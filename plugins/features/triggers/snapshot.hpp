// What the user has synced. It is kept in the state folder, whichever the store, so that neither
// an edit to the project nor a row in a shared database can add to what fires.
#pragma once

#include <squads/support/files.hpp>

#include "definition.hpp"

namespace squads::triggers {

// The project's folder inside the state folder.
fs::path own_folder(const Host& host, bool create = false);

struct Snapshot {
    int format = 1;
    std::string journal;  // A random name, which tells this journal's firings from others'.
    std::string store;
    std::vector<Trigger> triggers;
    SQUADS_FIELDS(format, journal, store, triggers)

    static Snapshot load(const Host& host);
    void save(const Host& host) const;

    // By "NAME" or "SQUAD/NAME", in any letter case.
    const Trigger& find(const std::string& name) const;
};

// One process at a time syncs or fires for a project and a journal. It fails if another
// keeps the turn for longer than `patience`.
Descriptor take_turn(const Host& host, std::chrono::milliseconds patience);

// Refuses an agent of a run, which could otherwise keep itself running.
void require_user(std::string_view action);

}  // namespace squads::triggers
