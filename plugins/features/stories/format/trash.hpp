// .squad/.trash/TIME/ holds what one command removed or replaced, at the paths that it had.
#pragma once

#include <map>

#include "layout.hpp"

namespace squads::stories {

struct Discarded {
    std::string id;
    std::string kind;  // story, plan or feature. Empty for what squad-kit put there.
    std::string name;
    Row paths;                                // From .squad/.
    std::map<std::string, std::string> rows;  // Those that listed them, by the same paths.
    SQUADS_FIELDS(id, kind, name, paths, rows)

    fs::path folder(const Layout& layout) const { return layout.trash() / id; }
};

// These four need the layout's lock. The first two set the id.
void move_to_trash(const Layout& layout, Discarded& item);
void copy_to_trash(const Layout& layout, Discarded& item);
void note_in_trash(const Layout& layout, const Discarded& item);

// Refuses if something has taken a place of theirs. With `swap`, that goes to the trash instead.
void take_from_trash(const Layout& layout, const Discarded& item, bool swap);

// Newest first.
std::vector<Discarded> read_trash(const Layout& layout);

}  // namespace squads::stories
