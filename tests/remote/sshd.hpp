// OpenSSH's real server on a machine of the test's own, with keys made for it.
#pragma once

#include "remote/machine.hpp"

namespace squads::testing {

class SshServer : public Machine {
public:
    static std::string obstacle() {
        return Machine::obstacle({"/usr/sbin/sshd", "/usr/bin/ssh", "/usr/bin/ssh-keygen"});
    }

    explicit SshServer(Scratch& scratch, const std::string& host = "far", int port = 2222)
        : Machine(scratch, host),
          client_(scratch.home / ("ssh-" + host)),
          program_(scratch.program) {
        make_folders(client_);
        for (const fs::path& key : {client_ / "key", disk / "etc/host_key"}) {
            scratch.spawn({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key}).wait();
        }
        fs::copy_file(client_ / "key.pub", disk / "etc/authorized_keys");
        write_file(client_ / "known_hosts", name + " " + read_file(disk / "etc/host_key.pub"));
        write_file(client_ / "config", fmt::format(R"(HostName 127.0.0.1
Port {1}
HostKeyAlias {2}
User root
IdentityFile "{0}/key"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "{0}/known_hosts"
GlobalKnownHostsFile none
KexAlgorithms curve25519-sha256
)",
                                                   client_.string(), port, name));
        write_file(disk / "etc/sshd_config", fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey "{0}/etc/host_key"
AuthorizedKeysFile "{0}/etc/authorized_keys"
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
)",
                                                         disk.string(), port));
        start();
    }

    // Also after kill().
    void start() {
        fs::remove(disk / "log");
        boot({"/usr/sbin/sshd", "-D", "-e", "-f", disk / "etc/sshd_config"});
        await([&] { return log().find("Server listening") != std::string::npos; });
    }

    // With these, ssh reads none of this machine's own settings or keys.
    Words options() const { return {"-F", client_ / "config"}; }

    // The value of `ssh` in the user's config.
    Json config() const { return {{"host", name}, {"options", options()}, {"program", program_}}; }

private:
    fs::path client_;
    std::string program_;
};

}  // namespace squads::testing
