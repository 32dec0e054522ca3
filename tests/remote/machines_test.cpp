// The other tests prove nothing about a shared disk unless these machines really lack one.
#include "remote/slurm.hpp"
#include "remote/sshd.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

class Machines : public ScratchTest {
protected:
    void expect_apart(const Machine& machine, Words reach) {
        write("file", "");
        write(home / "file", "");
        write_program(machine.bin / "look", fmt::format(R"(#!/bin/sh
hostname
getent passwd root | cut -d: -f6
ls '{}'
touch /tmp/left
)",
                                                        root.string()));
        reach.emplace_back("/usr/local/bin/look");
        const Result result = spawn(reach).wait();
        EXPECT_EQ(result.out,
                  fmt::format("{}\n{}\ncluster\nmachines\n", machine.name, machine.home.string()))
            << result.err << machine.log();
        EXPECT_TRUE(has(machine.tmp / "left"));
    }
};

TEST_F(Machines, AnSshServerSeesNothingOfTheUsers) {
    if (const std::string why = SshServer::obstacle(); !why.empty()) {
        GTEST_SKIP() << why;
    }
    const SshServer server(*this);
    expect_apart(server, {"ssh", server.options()[0], server.options()[1], server.name});
    EXPECT_THAT(server.processes(), Contains(HasSubstr("sshd")));
}

TEST_F(Machines, SlurmNodesSeeNothingOfTheUsers) {
    if (const std::string why = SlurmCluster::obstacle(); !why.empty()) {
        GTEST_SKIP() << why;
    }
    const SlurmCluster cluster(*this);
    for (const Machine& node : cluster.nodes) {
        expect_apart(node, {"srun", "--export=PATH", "--nodelist", node.name});
    }
}

}  // namespace squads::testing
