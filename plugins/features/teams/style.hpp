// Naming styles: what teammates and the lead are called. They change nothing that an agent sees.
#pragma once

#include "settings.hpp"

namespace squads::teams {

struct Style {
    std::string lead = "Lead";
    std::string prefix;
    std::string joined = "has joined";
    std::string left = "has left";
    std::string killed = "was stopped";
    Row pool;
    std::string fallback = "agent";  // Numbered, once the pool is used up.
    bool needs_name = false;

    std::string shown(const std::string& teammate) const { return prefix + teammate; }
    Block announce(const std::string& teammate, const std::string& deed) const {
        return view::text(shown(teammate) + " " + deed + ".");
    }
};

// A fault in the settings or the style is only a warning, so that a team can always be stopped.
Style current_style(const Host& host);

struct StyleRequest {
    std::string name;
    std::string extends = "normal";
    bool user = false;
    SQUADS_FIELDS(name, extends, user)
};

Reply choose_style(const Host& host, const StyleRequest& request);
Reply create_style(const Host& host, const StyleRequest& request);
Reply style_names(const Host& host, const Nothing&);

}  // namespace squads::teams
