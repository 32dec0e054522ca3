// The machine or the cluster that the user's config names, and the command that reaches it.
#pragma once

#include <squads/host.hpp>

#include "messages.hpp"

namespace squads::remote {

inline constexpr const char* ssh = "ssh";
inline constexpr const char* slurm = "slurm";

struct Target {
    std::string executor;
    std::string host;
    std::string partition;
    Row options;  // For Slurm, with those that ask for resources.
    std::string program = "squads";
    Row forward;
    SQUADS_FIELDS(executor, host, partition, options, program, forward)

    bool is_cluster() const { return executor == slurm; }
    std::string name() const { return is_cluster() ? "the cluster" : host; }

    // Starts a station. `placing` holds options of srun's.
    Row command(const Row& placing) const;
};

Target read_target(const Host& host, const std::string& executor);

Installation installation_of(const Places& places);
std::string machine_name();

// Throws unless it is this version.
void require_same_version(const Hello& hello);

// The node that srun's messages blame, if any.
std::string node_blamed_in(std::string_view errors);

// What `check` writes.
struct Survey {
    Target target;
    Installation installation;
    Row copy;  // Config's patterns for ignored files that tasks need.
    std::string summary;
    SQUADS_FIELDS(target, installation, copy, summary)
};

// Throws, saying why, unless the venue's launches could run there.
Survey survey(const Host& host, const Venue& venue);

}  // namespace squads::remote
