// `rm` and `restore`.
#pragma once

#include "shelf.hpp"

namespace squads::stories {

struct RemoveRequest {
    std::string target;
    std::string feature;
    bool dry_run = false;
    bool trash = false;
    bool permanent = false;
    bool yes = false;
    SQUADS_FIELDS(target, feature, dry_run, trash, permanent, yes)
};

struct RestoreRequest {
    std::string target;
    bool force = false;
    SQUADS_FIELDS(target, force)
};

Reply remove_story(const Host& host, const RemoveRequest& request);
Reply remove_plan(const Host& host, const RemoveRequest& request);
Reply remove_feature(const Host& host, const RemoveRequest& request);

// Without a target, it lists the trash.
Reply restore(const Host& host, const RestoreRequest& request);

}  // namespace squads::stories
