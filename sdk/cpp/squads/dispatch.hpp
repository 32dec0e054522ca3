// What the host and an executor say to each other.
#pragma once

#include <squads/attempt.hpp>

namespace squads {

struct ExecutorKind {
    std::string name;
    std::string description;
    bool confines = false;  // It is a sandbox.
    bool detached = false;  // What it runs is no descendant of the command that it writes.
    bool remote = false;    // It runs on another machine, and its command has a tether.
    SQUADS_FIELDS(name, description, confines, detached, remote)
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
    // The rest is for a remote one.
    bool sandboxed = false;       // Launches are to run in a sandbox over there.
    bool confined = false;        // Some are to be held by Landlock.
    std::vector<Row> assistants;  // Of each row, one program has to be installed.
    SQUADS_FIELDS(executor, sandbox, project, workspace, sandboxed, confined, assistants)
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
    std::string run_folder;
    std::string artifacts;  // The folder in it that the launch may write.
    std::string spare;      // The folder in which the run's stand-ins and tasks' state lie.
    std::string purpose;    // The backend's name, or the label of a command such as "setup".
    // The rest is for a remote one. The user's stored keys are then not in `environment`.
    std::map<std::string, std::optional<std::string>> credentials;
    std::vector<Transcript> transcripts;  // To follow from their present ends.
    SQUADS_FIELDS(venue, checked, argv, environment, directory, writes, scratch, readable, writable,
                  programs, needs, stand_in, state, shared_stand_in, caches, run_folder, artifacts,
                  spare, purpose, credentials, transcripts)
};

struct Wrapped {
    Row argv;
    std::map<std::string, std::optional<std::string>> environment;  // In place of the dispatch's.
    SQUADS_FIELDS(argv, environment)
};

// The command of a remote executor has a socket to the host as this descriptor: its tether. Each
// line on it is JSON, Tidings to the host and a Summons from it.
inline constexpr int tether_descriptor = 4;

enum class Passage {
    Running,   // The program has started over there. Its time counts from now.
    Returned,  // It has ended, and its work is here. Without this, the launch has failed.
    Lost,      // With its machine. It is worth trying again.
    Missing,   // The program is not installed there.
    Failed
};
SQUADS_ENUM(Passage, "running", "returned", "lost", "missing", "failed")

struct Tidings {
    std::optional<Passage> passage;
    std::string text;        // A notice, or the cause of a failure.
    std::string transcript;  // Whole lines.
    std::optional<long> cpu_ms;
    SQUADS_SPARSE_FIELDS(passage, text, transcript, cpu_ms)
};

struct Summons {
    bool stop = false;  // End the program, and bring back what it has done.
    std::optional<Transcript> follow;
    SQUADS_SPARSE_FIELDS(stop, follow)
};

// An item of the reply of "executors.list". With {"check": NAME}, only that one, which is tried.
struct ExecutorEntry {
    ExecutorKind kind;
    std::optional<Problem> problem;
    std::string summary;  // The "summary" of what its `check` wrote.
    SQUADS_SPARSE_FIELDS(kind, problem, summary)
};

}  // namespace squads
