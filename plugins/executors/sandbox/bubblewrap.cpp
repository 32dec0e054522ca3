#include <fmt/format.h>
#include <unistd.h>

#include "engines.hpp"

namespace squads::sandbox {

void find_bubblewrap(const Venue& venue, Survey& survey) {
    survey.engine = find_program("bwrap").value_or("");
    if (survey.engine.empty()) {
        throw invalid("sandbox", "the sandbox needs bubblewrap, and there is no `bwrap` on PATH",
                      "Install it, as with `sudo apt install bubblewrap`.");
    }
    if (const auto& cpus = venue.sandbox.cpus; cpus && *cpus != std::floor(*cpus)) {
        throw invalid("sandbox",
                      fmt::format("bubblewrap can be held only to whole processors, not {}", *cpus),
                      "Give a whole number, or use --on docker.");
    }
}

Row bubblewrap_command(const Dispatch& dispatch, const Survey& survey) {
    Row argv{survey.engine,   "--unshare-user",
             "--unshare-pid", "--unshare-ipc",
             "--unshare-uts", "--unshare-cgroup-try",
             "--cap-drop",    "ALL",
             "--as-pid-1",    "--die-with-parent",
             "--proc",        "/proc",
             "--dev",         "/dev"};
    if (dispatch.venue.sandbox.network == Network::None) {
        argv.emplace_back("--unshare-net");
    }
    // Root needs no capability to write the kernel's settings.
    if (::geteuid() == 0) {
        argv.insert(argv.end(), {"--ro-bind", "/proc/sys", "/proc/sys"});
    }
    for (const auto& [path, mount] : lay_out(dispatch, survey, false)) {
        argv.insert(argv.end(), {mount.kind == MountKind::Link   ? "--symlink"
                                 : mount.kind == MountKind::Read ? "--ro-bind"
                                                                 : "--bind",
                                 mount.source, path});
    }
    argv.insert(argv.end(), {"--remount-ro", "/", "--chdir", "/", survey.programs / "warden"});
    return argv;
}

std::string bubblewrap_hint(std::string_view errors) {
    const auto setting = [](const char* name) {
        return std::string(trim(read_file_if_present(fs::path("/proc/sys") / name).value_or("")));
    };
    if (!errors.starts_with("bwrap:")) {
        return "See whether it works with fewer `sandbox` settings.";
    }
    if (setting("kernel/apparmor_restrict_unprivileged_userns") == "1") {
        return "AppArmor keeps bubblewrap from making a user namespace, as on Ubuntu 24.04. To "
               "allow "
               "it, run `echo 'profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo "
               "tee "
               "/etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`.";
    }
    if (setting("kernel/unprivileged_userns_clone") == "0") {
        return "Allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`.";
    }
    if (setting("user/max_user_namespaces") == "0") {
        return "Allow user namespaces with `sudo sysctl user.max_user_namespaces=10000`.";
    }
    return "It needs user namespaces, which a container often forbids. Use a virtual machine, or "
           "--on docker.";
}

}  // namespace squads::sandbox
