#include <fmt/format.h>
#include <unistd.h>

#include <future>
#include <squads/doctor.hpp>
#include <squads/executor.hpp>
#include <squads/inventory.hpp>
#include <squads/setup.hpp>

#include "engines.hpp"
#include "guards.hpp"

namespace squads::sandbox {
namespace {

constexpr const char* bubblewrap = "bubblewrap";

// A folder for one trial launch.
class Trial {
public:
    Trial() : folder(fs::temp_directory_path() / "squads-trial-XXXXXX") {
        if (::mkdtemp(folder.data()) == nullptr) {
            throw io_error("create", folder);
        }
    }
    Trial(const Trial&) = delete;
    ~Trial() {
        std::error_code ignored;
        fs::remove_all(folder, ignored);
    }

    std::string folder;
};

struct Sandboxes {
    static ExecutorInfo info() {
        return {{{bubblewrap, "A sandbox that needs no image", true},
                 {"docker", "A container of the runner image", true, true},
                 {"podman", "The same, with Podman", true, true}}};
    }

    static Json check(const Host& host, const Venue& venue) {
        Survey found = survey(host, venue);
        require_guardable(venue.workspace);
        auto repository = std::async(std::launch::async, survey_git, host, venue.workspace);
        venue.executor == bubblewrap ? find_bubblewrap(venue, found)
                                     : find_container_engine(host, venue, found);
        try_out(host, venue, found);
        found.git = repository.get();
        return found;
    }

    static void try_out(const Host& host, const Venue& venue, const Survey& found) {
        const Trial trial;
        const Wrapped wrapped = wrap({.venue = venue,
                                      .checked = found,
                                      .argv = {"/bin/sh", "-c", ":"},
                                      .directory = venue.workspace,
                                      .writes = false,
                                      .scratch = trial.folder,
                                      .readable = {found.programs}});
        const auto result = host.get<ProcessResult>(
            "process.run", ProcessRequest{wrapped.argv, {}, 60'000, wrapped.environment});
        if (result.exit_status != 0) {
            throw invalid("sandbox",
                          fmt::format("{} cannot make the sandbox: {}", venue.executor,
                                      result.timed_out ? "it does not answer"
                                                       : clip(one_line(result.errors), 300)),
                          venue.executor == bubblewrap
                              ? bubblewrap_hint(result.errors)
                              : "The engine has to run on this machine, as it mounts its folders.");
        }
    }

    // warden.cpp has the form of the command.
    static Wrapped wrap(const Dispatch& dispatch) {
        const auto found = dispatch.checked.get<Survey>();
        const SandboxSettings& asked = dispatch.venue.sandbox;
        const bool is_container = dispatch.venue.executor != bubblewrap;
        const bool is_cut_off = asked.network == Network::None;
        const Access access = access_of(dispatch);
        Row forwarded;
        Row proxied;
        for (const Endpoint& endpoint : access.endpoints) {
            if (is_cut_off || (is_container && endpoint.is_loopback())) {
                if (endpoint.is_loopback() && endpoint.port < 1024) {
                    throw invalid(
                        "sandbox",
                        fmt::format(
                            "a sandbox cannot forward {}, as only root may listen below port 1024",
                            endpoint.text()),
                        "Name a higher port, as in localhost:8080.");
                }
                (endpoint.is_loopback() ? forwarded : proxied).push_back(endpoint.text());
            }
        }
        Wrapped wrapped{{found.programs / "warden", "outside", dispatch.scratch},
                        dispatch.environment};
        const auto add = [&](const Row& more) {
            wrapped.argv.insert(wrapped.argv.end(), more.begin(), more.end());
        };
        if (!forwarded.empty() || !proxied.empty()) {
            add({found.programs / "relay", std::to_string(forwarded.size())});
            add(forwarded);
            add(proxied);
        }
        add({"--"});
        add(is_container ? container_command(dispatch, found, access)
                         : bubblewrap_command(dispatch, found));
        const auto cap = [&](const auto& value) {
            return std::to_string(is_container ? 0 : static_cast<std::int64_t>(value.value_or(0)));
        };
        add({"inside", dispatch.scratch, dispatch.directory, cap(asked.cpus),
             cap(asked.memory_bytes), cap(asked.processes),
             !is_cut_off       ? "open"
             : proxied.empty() ? "closed"
                               : "proxy"});
        add(forwarded);
        add({"--"});
        add(dispatch.argv);
        for (char** entry = environ; !is_container && *entry != nullptr; ++entry) {
            const std::string name(*entry, std::strcspn(*entry, "="));
            if (!access.variables.contains(name)) {
                wrapped.environment[name] = std::nullopt;
            }
        }
        return wrapped;
    }
};

// A missing sandbox is an error only for someone who has asked for one.
Reply examine(const Host& host, const doctor::Request&) {
    const auto setup = host.get<Setup>("runs.setup", SetupRequest{host.places().project});
    const bool is_asked = !setup.executor.empty() && setup.executor != local_executor;
    const ExecutorEntry tried =
        host.get<std::vector<ExecutorEntry>>("executors.list",
                                             {{"check", is_asked ? setup.executor : any_sandbox}})
            .at(0);
    if (tried.problem) {
        return {.data = doctor::Checks{{"sandbox",
                                        is_asked ? doctor::Health::Error : doctor::Health::Warning,
                                        tried.problem->message, tried.problem->hint}}};
    }
    return {.data = doctor::Checks{
                {"sandbox", doctor::Health::Ok,
                 tried.kind.name + (is_asked ? ", for every run" : ", with --sandbox")}}};
}

// The empty folders that guards were mounted on. Removing one would lift another run's guard.
Reply tidy(const Host& host, const Nothing&) {
    for (const char* name : guarded_folders) {
        const fs::path folder = host.places().workspace / name;
        if (std::error_code missing;
            fs::is_empty(folder, missing) && is_folder(folder) &&
            host.call("journal.runs", {{"running", true}, {"limit", 1}}).data.empty()) {
            ::rmdir(folder.c_str());
        }
    }
    return {};
}

}  // namespace
}  // namespace squads::sandbox

SQUADS_PLUGIN(plugin, "sandbox", "executor", SQUADS_VERSION,
              "Confines agents with bubblewrap, Docker or Podman") {
    squads::offer_executor<squads::sandbox::Sandboxes>(plugin);
    plugin.operation({"sandbox.examine", squads::doctor::topic}, squads::sandbox::examine);
    plugin.operation({"sandbox.tidy", squads::ended_topic}, squads::sandbox::tidy);
}
