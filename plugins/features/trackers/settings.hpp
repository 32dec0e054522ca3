// The sections `tracker` and `pullRequests` of the user's and the project's config.yaml.
#pragma once

#include <squads/host.hpp>

namespace squads::trackers {

// Whatever is empty is worked out from elsewhere.
struct Choice {
    std::string type;
    std::string host;
    std::string workspace;
    std::string project;
    std::string repository;
    SQUADS_FIELDS(type, host, workspace, project, repository)
};

struct Settings {
    Choice tracker;
    std::string ready_label = "ready-to-fix";
    std::string issue_type;

    Choice pulls;
    std::string remote = "origin";
    std::string base;
    bool draft = false;
};

Settings load_settings(const Places& places);

}  // namespace squads::trackers
