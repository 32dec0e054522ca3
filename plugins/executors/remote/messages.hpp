// The records in frames.
#pragma once

#include <squads/dispatch.hpp>
#include <squads/support/files.hpp>

namespace squads::remote {

// The command that is the courier, given a file of Orders, and else the station.
inline constexpr const char* link_command = "remote-link";

struct Hello {
    std::string version;
    std::string machine;
    SQUADS_FIELDS(version, machine)
};

// The places that are named differently on each machine.
struct Installation {
    std::string home;
    std::string program;
    std::string programs;
    std::string data;
    SQUADS_FIELDS(home, program, programs, data)
};

struct Job {
    std::string version = SQUADS_VERSION;
    bool trial = false;  // Only see whether the venue's launches could run.
    Dispatch dispatch;
    Installation installation;
    std::string origin;      // The runner's machine.
    std::string repository;  // Its git folder.
    std::string top;         // Of the working tree that holds the dispatch's directory.
    std::string mark;
    std::map<std::string, std::string> real_paths;  // Of those that lead through links.
    SQUADS_FIELDS(version, trial, dispatch, installation, origin, repository, top, mark, real_paths)
};

struct Code {
    std::string tree;
    std::string head;  // Empty before the first commit.
    std::string shallow;
    std::string excludes;
    bool is_dirty = false;  // The tree is not the head's.
    SQUADS_FIELDS(tree, head, shallow, excludes, is_dirty)
};

struct Ending {
    Passage passage = Passage::Returned;
    int status = 0;
    std::string message;  // Of a trial that passes, what it found.
    std::string hint;
    SQUADS_FIELDS(passage, status, message, hint)
};

}  // namespace squads::remote
