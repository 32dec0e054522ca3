// What the user asks of a sandbox, in config or on the command line.
#pragma once

#include <filesystem>
#include <squads/json.hpp>

namespace squads {

// Two names that no executor has: this machine as it is, and whichever sandbox config prefers.
inline constexpr const char* local_executor = "local";
inline constexpr const char* any_sandbox = "sandbox";

enum class Network {
    Bridge,  // The machine's.
    None     // Only the model can be reached.
};
SQUADS_ENUM(Network, "bridge", "none")

// Whatever is not set is left as it was.
struct SandboxSettings {
    std::optional<std::string> executor;  // What "sandbox" stands for.
    std::optional<Network> network;
    std::optional<double> cpus;
    std::optional<std::int64_t> memory_bytes;
    std::optional<int> processes;
    std::optional<bool> shell;  // An agent that may edit runs any command, unless this is false.
    std::optional<std::string> image;
    std::vector<std::filesystem::path> toolchains;  // To be seen, and not written.
    std::vector<std::filesystem::path> hide;
    std::vector<std::string> hosts;      // That can be reached beside the model's.
    std::vector<std::string> variables;  // Of the environment, to be kept.
    SQUADS_SPARSE_FIELDS(executor, network, cpus, memory_bytes, processes, shell, image, toolchains,
                         hide, hosts, variables)
};

// A record of sparse fields, with those that `changes` has.
template <Record T>
T overlaid(const T& base, const T& changes) {
    Json merged = base;
    merged.update(Json(changes), true);
    return merged.get<T>();
}

}  // namespace squads
