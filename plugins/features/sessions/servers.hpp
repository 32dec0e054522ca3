// A project's development servers, known by what they do and not by name: they listen on a TCP
// port.
#pragma once

#include "census.hpp"

namespace squads::sessions {

struct Server {
    pid_t pid = 0;
    std::string name;
    std::set<int> ports;
    std::string cwd;
    std::string started_at;
    SQUADS_FIELDS(pid, name, ports, cwd, started_at)

    std::vector<Process> members;  // It, and its children that listen too.
};

// Without the assistants themselves, and what runs have started.
std::vector<Server> find_servers(const Host& host, const std::vector<Session>& sessions);

}  // namespace squads::sessions
