// What the host and an executor say to each other.
#pragma once

#include <squads/attempt.hpp>

namespace squads {

struct ExecutorKind {
    std::string name;
    std::string description;
    bool confines = false;  // It is a sandbox.
    bool detached = false;  // What it runs is no descendant of the command that it writes.
    SQUADS_FIELDS(name, description, confines, detached)
};

struct ExecutorInfo {
    std::vector<ExecutorKind> kinds;  // The first sandbox of the first plugin is the usual one.
    SQUADS_FIELDS(kinds)
};

// Where a run's launches are to go: the request of `check`.
struct Venue {
    std::string executor;
    SandboxSettings sandbox;
    std::filesystem::path project;
    std::filesystem::path workspace;
    SQUADS_FIELDS(executor, sandbox, project, workspace)
};

// One launch: the request of `wrap`. All paths are to be the same wherever it runs.
struct Dispatch {
    Venue venue;
    Json checked;  // What `check` wrote.
    Row argv;
    std::map<std::string, std::optional<std::string>> environment;  // Changes to the runner's.
    std::filesystem::path directory;
    bool writes = true;    // In `directory`.
    std::string scratch;   // Its TMPDIR, which it may write.
    Row readable;          // Beside the system and the project.
    Row writable;          // Beside `directory` and `scratch`.
    Row programs;          // That it starts, as names on PATH or as paths.
    Needs needs;           // Of its assistant.
    std::string stand_in;  // A sandbox puts this + PATH in the place of each PATH in `state`.
    Row state;             // The assistant's own files. A path that ends in '/' is a folder.
    std::string shared_stand_in;  // The same for `caches`, but for all launches of the run.
    Row caches;
    SQUADS_FIELDS(venue, checked, argv, environment, directory, writes, scratch, readable, writable,
                  programs, needs, stand_in, state, shared_stand_in, caches)
};

struct Wrapped {
    Row argv;
    std::map<std::string, std::optional<std::string>> environment;  // In place of the dispatch's.
    SQUADS_FIELDS(argv, environment)
};

// An item of the reply of "executors.list". With {"check": NAME}, only that one, which is tried.
struct ExecutorEntry {
    ExecutorKind kind;
    std::optional<Problem> problem;
    SQUADS_SPARSE_FIELDS(kind, problem)
};

}  // namespace squads
