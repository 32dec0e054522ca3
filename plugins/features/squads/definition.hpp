// What a SQUAD.md says, apart from its goals.
#pragma once

#include "page.hpp"

namespace squads::roster {

// A row of the table of agents.
struct Member {
    std::string name;
    std::string role;
    std::string effort;
    bool active = true;
    std::string place;  // "path:line"
};

struct Squad {
    std::string name;  // Its folder's.
    fs::path path;
    std::string title;
    std::string mission;
    std::string repo;
    std::string stack;
    std::string effort;
    std::string lead;
    std::string workspace;
    std::string executor;
    Row paths;
    Row backends;
    std::map<std::string, std::string> models;  // default, expensive and cheap.
    Row tools;
    Row mcp;
    Row skills;
    Row memory;  // Paths under .agents/memory that every prompt gets.
    Budget budget;
    std::vector<Member> members;
    Row pipeline;
    std::string pipeline_place;
    size_t pipeline_line = 0;           // Its last.
    bool pipeline_is_declared = false;  // Else it is any line of names and arrows.
    Row doubts;
};

Squad read_squad(const Page& page);

}  // namespace squads::roster
