// The flags that say where a run's agents run, for each command that starts one.
#pragma once

#include <squads/plan.hpp>
#include <squads/support/config.hpp>

namespace squads {

// Read it from the same request as the command's own struct.
struct SandboxFlags {
    std::optional<std::string> on;
    bool sandbox = false;
    std::optional<Network> sandbox_network;
    std::optional<double> sandbox_cpus;
    std::optional<std::string> sandbox_memory;
    std::optional<int> sandbox_processes;
    SQUADS_SPARSE_FIELDS(on, sandbox, sandbox_network, sandbox_cpus, sandbox_memory,
                         sandbox_processes)

    void apply_to(RunSettings& settings) const {
        SandboxSettings asked{
            .network = sandbox_network, .cpus = sandbox_cpus, .processes = sandbox_processes};
        asked.memory_bytes = sandbox_memory ? parse_size(*sandbox_memory) : std::nullopt;
        if (sandbox_memory && !asked.memory_bytes) {
            throw invalid("usage", "--sandbox-memory needs a size, such as 512m or 2g");
        }
        if (sandbox_processes == 0) {
            throw invalid("usage", "--sandbox-processes must be above 0");
        }
        if (on && trim(*on).empty()) {
            throw invalid("usage", "--on needs a name", "Try --on bubblewrap.");
        }
        settings.executor = on ? std::optional(fold_case(trim(*on))) : std::nullopt;
        if (sandbox || !Json(asked).empty()) {
            if (settings.executor == local_executor) {
                throw invalid("usage", "--on local cannot go with the flags of a sandbox");
            }
            settings.sandbox = std::move(asked);
        }
    }
};

// Makes a handler of one whose request has these flags as its member `place`.
template <class Request, Reply (*handler)(const Host&, const Request&)>
Reply taking_sandbox_flags(const Host& host, const Json& given) {
    auto request = given.get<Request>();
    given.get_to(request.place);
    return handler(host, request);
}

inline std::vector<Argument> with_sandbox_flags(std::vector<Argument> arguments) {
    using enum ArgumentType;
    arguments.insert(
        arguments.end(),
        {{"sandbox", "--sandbox", Flag, "", "Confine agents, checks and steps"},
         {.name = "sandboxNetwork",
          .flags = "--sandbox-network",
          .value_name = "MODE",
          .help = "With none, only the model can be reached",
          .choices = {"bridge", "none"}},
         {"sandboxCpus", "--sandbox-cpus", Amount, "N", "Processors for each sandbox"},
         {"sandboxMemory", "--sandbox-memory", Text, "SIZE", "Memory for each, such as 2g"},
         {"sandboxProcesses", "--sandbox-processes", Count, "N", "Processes and threads in each"},
         {.name = "on",
          .flags = "--on",
          .value_name = "NAME",
          .help = "Where to run: local, bubblewrap, docker, podman, ssh or slurm"}});
    return arguments;
}

}  // namespace squads
