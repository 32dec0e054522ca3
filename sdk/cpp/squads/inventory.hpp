// What is installed, as the host's operations report it.
#pragma once

#include <squads/attempt.hpp>

namespace squads {

struct PluginEntry {
    std::string name;
    std::string kind;
    std::string version;
    std::string description;
    std::string path;
    SQUADS_FIELDS(name, kind, version, description, path)
};

struct SkippedPlugin {
    std::string path;
    std::string reason;
    SQUADS_FIELDS(path, reason)
};

// The reply of "plugins.inventory", which tries loading each plugin in a process of its own.
struct Inventory {
    std::vector<PluginEntry> plugins;
    std::vector<SkippedPlugin> skipped;
    SQUADS_FIELDS(plugins, skipped)
};

// An item of the reply of "backends.list". With {"configured": true} it reads config too.
struct BackendEntry {
    std::string name;
    BackendInfo info;
    bool installed = false;
    std::string plugin;
    std::vector<Permissions> permissions;  // Those that it can hold an agent to on this machine.
    bool confined = false;                 // By Landlock, below `full`.
    std::string refusal;                   // Why config's settings for it may not be used.
    SQUADS_FIELDS(name, info, installed, plugin, permissions, confined, refusal)
};

// The request of "process.run": a short command, which leaves nothing running.
struct ProcessRequest {
    std::vector<std::string> argv;
    std::filesystem::path directory;  // The workspace, if empty.
    std::int64_t timeout_ms = 10'000;
    std::map<std::string, std::optional<std::string>> environment;  // Null removes a variable.
    std::filesystem::path output_file;  // Takes its stdout, byte for byte, in place of the reply.
    std::filesystem::path input_file;   // Its stdin, which is read before anything is written.
    SQUADS_FIELDS(argv, directory, timeout_ms, environment, output_file, input_file)
};

struct ProcessResult {
    int exit_status = 0;  // The exit code, or 128 plus the signal.
    bool timed_out = false;
    std::string output;
    std::string errors;
    SQUADS_FIELDS(exit_status, timed_out, output, errors)
};

}  // namespace squads
