// What a test needs to know to drive one real assistant from the scripted model server.
#pragma once

#include "support/model_server.hpp"

namespace squads::testing {

struct Profile {
    std::string name;  // Its backend's.
    // Puts it on the scratch's PATH, and points it at the server with a dummy key.
    std::function<void(Scratch&, const std::string& url)> connect;
    std::function<ModelReply(const fs::path& file, const std::string& content)> write;
    std::function<ModelReply(const std::string& command)> shell;
    std::function<ModelReply(const std::string& server, const std::string& tool)>
        call_mcp;       // If it can.
    Words settings;     // Files, from the home folder, that a run must leave as they are.
    bool asks = false;  // It can wait for the user's answer to a tool request.
};

// By name.
std::map<std::string, Profile>& profiles();

// For a profile's own file: `const bool added = add_profile({...});`
bool add_profile(Profile profile);

}  // namespace squads::testing
