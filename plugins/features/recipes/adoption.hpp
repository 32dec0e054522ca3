// Takes in a recipe that a stranger wrote. The file that is saved says where it came from, so that
// every copy of it, and every recipe that extends it, is distrusted too.
#pragma once

#include <squads/host.hpp>

namespace squads::recipes {

struct AdoptRequest {
    std::string name;
    std::string text;
    std::string file;        // What to call it in errors. Its ending gives the syntax.
    std::string added_from;  // Empty in a publisher's dry run, which skips the host's checks.
    Row siblings;            // In that dry run, the paths of all that is published, this one too.
    bool force = false;
    bool dry_run = false;
    SQUADS_FIELDS(name, text, file, added_from, siblings, force, dry_run)
};

// Its reply is all that the recipe asks for.
Reply adopt_recipe(const Host& host, const AdoptRequest& request);

}  // namespace squads::recipes
