#pragma once

#include <squads/host.hpp>

namespace squads::roster {

struct InitRequest {
    std::string starter = "default";
    bool dry_run = false;
    std::string tracker;
    std::string tracker_workspace;
    std::string tracker_project;
    std::string planner;
    bool no_planner = false;
    std::string name;
    std::string language;
    SQUADS_FIELDS(starter, dry_run, tracker, tracker_workspace, tracker_project, planner,
                  no_planner, name, language)
};

// It only adds what is missing, and sets what its flags name.
Reply init(const Host& host, const InitRequest& request);

}  // namespace squads::roster
