// A real Slurm on machines of the test's own: a controller with munge, and two nodes.
#pragma once

#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include <cstring>

#include "remote/machine.hpp"

namespace squads::testing {

class SlurmCluster {
public:
    static std::string obstacle() {
        return Machine::obstacle({"/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged",
                                  "/usr/sbin/mungekey", "/usr/bin/srun"});
    }

    // Slurm's commands in the scratch then reach it. Its one partition is `work`.
    explicit SlurmCluster(Scratch& scratch, int cpus_per_node = 2)
        : scratch_(scratch), controller_(scratch, "controller") {
        const fs::path shared = Machine::shared_folder(scratch);
        const std::string settings = shared / "slurm.conf";
        write_file(
            settings,
            fmt::format(fmt::runtime(read_file(SOURCE_DIR "/tests/remote/slurm.conf")),
                        fmt::arg("shared", shared.string()), fmt::arg("cpus", cpus_per_node)));
        // Naming a version keeps slurmd from looking for cgroups, which no machine here can see.
        write_file(shared / "cgroup.conf", "CgroupPlugin=cgroup/v1\n");
        scratch.variables["SLURM_CONF"] = settings;
        add_loopback_address();

        controller_.boot({"sh", "-ec", R"(mungekey --keyfile /run/key
munged --force --key-file /run/key --socket "$0/munge" --pid-file /run/munged.pid \
    --seed-file /run/seed --log-file /run/munged.log
exec slurmctld -D -f "$0/slurm.conf")",
                          shared});
        controller_.await(
            [&] { return controller_.log().find("Running as primary") != std::string::npos; });
        for (const char* name : {"node1", "node2"}) {
            nodes.emplace_back(scratch, name).boot({"slurmd", "-D", "-f", settings});
        }
        for (const Machine& node : nodes) {
            node.await([&] {
                return scratch.spawn({"sinfo", "-h", "-o", "%t", "-n", node.name}).wait().out ==
                       "idle\n";
            });
        }
    }

    std::deque<Machine> nodes;

    // The value of `slurm` in the user's config.
    Json config() const { return {{"partition", "work"}, {"program", scratch_.program}}; }

    // A line for each job that waits, runs or is ending: its state, such as PENDING.
    std::string jobs() const { return scratch_.shell("squeue -h -o %T").out; }

    // Cuts a node's power. The controller would notice after SlurmdTimeout, which is minutes on
    // most clusters, so it is told.
    void lose(Machine& node) {
        node.kill();
        scratch_.spawn({"scontrol", "update", "nodename=" + node.name, "state=down", "reason=lost"})
            .wait();
    }

private:
    // Slurm resolves with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
    static void add_loopback_address() {
        const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
        const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
        ifreq alias{.ifr_ifrn = {"lo:1"}};
        std::memcpy(&alias.ifr_addr, &address, sizeof address);
        if (::ioctl(socket.get(), SIOCSIFADDR, &alias) != 0) {
            throw io_error("add", "the address 127.0.0.2");
        }
    }

    Scratch& scratch_;
    Machine controller_;
};

}  // namespace squads::testing
