// A machine of a test's own: a host name, a process table, a home, /tmp, /run and /usr/local/bin.
// It shares the test's loopback and the build, and sees neither the project nor the user's home.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <deque>

#include "support/workers.hpp"

namespace squads::testing {

class Machine {
public:
    // Why machines that run these programs cannot start here; empty if they can.
    static std::string obstacle(const Words& programs) {
        if (::geteuid() != 0) {
            return "the daemons of a test's machines need root";
        }
        for (const std::string& program : programs) {
            if (!is_file(program)) {
                return program + " is not installed";
            }
        }
        return {};
    }

    // The one folder that all machines see, for the daemons' settings and sockets.
    static fs::path shared_folder(const Scratch& scratch) {
        make_folders(scratch.root / "cluster");
        return scratch.root / "cluster";
    }

    Machine(Scratch& scratch, const std::string& host)
        : name(host),
          disk(scratch.root / "machines" / host),
          home(disk / "home"),
          bin(disk / "bin"),
          tmp(disk / "tmp"),
          scratch_(scratch) {
        for (const fs::path& folder : {home / ".cache", bin, tmp, disk / "etc"}) {
            make_folders(folder);
        }
        write_file(disk / "etc/passwd", fmt::format("root:*:0:0::{}:/bin/sh\n"
                                                    "sshd:*:100:65534::/run/sshd:/bin/false\n"
                                                    "nobody:*:65534:65534::/:/bin/false\n",
                                                    home.string()));
        write_file(disk / "etc/shadow", "root:*:::::::\n");
        write_file(disk / "etc/hosts", fmt::format("127.0.0.1 localhost {}\n", name));
    }
    Machine(const Machine&) = delete;
    ~Machine() { kill(); }

    std::string name;
    fs::path disk;  // It and `home` have the same paths there as here.
    fs::path home;
    fs::path bin;  // Its /usr/local/bin.
    fs::path tmp;  // Its /tmp.

    // The machine is up for as long as `daemon` runs, and never outlives this process.
    void boot(const Words& daemon) {
        shared_folder(scratch_);
        Words argv{"env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"};
        for (const Words& part :
             {Words{"setpriv", "--pdeathsig", "KILL"},
              Words{"unshare", "--mount", "--uts", "--pid", "--kill-child", "--mount-proc"},
              Words{"sh", "-c", R"(exec sh "$@" >"$0" 2>&1)", disk / "log"},
              Words{SOURCE_DIR "/tests/remote/boot.sh", scratch_.root, name, BUILD_DIR}, daemon}) {
            argv.insert(argv.end(), part.begin(), part.end());
        }
        power_.emplace(scratch_.spawn(argv));
    }

    // Ends all its processes at once, as a power cut would. Its disk stays.
    void kill() { power_.reset(); }

    std::string log() const { return scratch_.read(disk / "log"); }

    // Throws, with the log, unless that comes true.
    void await(const std::function<bool()>& is_ready) const {
        if (!eventually(is_ready)) {
            throw std::runtime_error(fmt::format("{} did not come up:\n{}", name, log()));
        }
    }

    // The command lines of its live processes, but for the first, which boots it.
    Words processes() const {
        Words found;
        if (!power_) {
            return found;
        }
        for (const std::string& entry :
             names_in(fmt::format("/proc/{}/root/proc", power_->pid()))) {
            if (std::isdigit(entry[0]) == 0 || entry == "1") {
                continue;
            }
            if (const std::string line =
                    proc_text(power_->pid(), "root/proc/" + entry + "/cmdline");
                !line.empty()) {
                found.push_back(replace_all(line, {"\0", 1}, " "));
            }
        }
        return found;
    }

    // Puts a shell script on its PATH.
    void install(const std::string& program, const std::string& script) const {
        scratch_.write_program(bin / program, "#!/bin/sh\n" + script + "\n");
    }

private:
    Scratch& scratch_;
    std::optional<Child> power_;
};

}  // namespace squads::testing
