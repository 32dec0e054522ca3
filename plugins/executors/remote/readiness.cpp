#include "readiness.hpp"

#include <fmt/format.h>

#include <squads/inventory.hpp>
#include <squads/support/landlock.hpp>

#include "berth.hpp"
#include "target.hpp"

namespace squads::remote {

bool is_installed(const std::string& program) {
    return program.starts_with('/') ? is_file(program) : find_program(program).has_value();
}

Ending missing(const Row& programs) {
    return {
        Passage::Missing, 127,
        fmt::format("`{}` is not installed on {}", fmt::join(programs, "` or `"), machine_name()),
        fmt::format("Install it there, or choose another backend. The PATH there is {}.",
                    environment("PATH"))};
}

Ending examine_machine(const Host& host, const Job& job) {
    const Venue& venue = job.dispatch.venue;
    const Renaming renaming = rename_installation(job.installation, host.places());
    std::vector<Row> needed = venue.assistants;
    needed.push_back({"git"});
    for (Row& programs : needed) {
        for (std::string& program : programs) {
            program = renaming.apply(program);
        }
        if (std::ranges::none_of(programs, is_installed)) {
            return missing(programs);
        }
    }
    if (venue.confined && !keeper::can_confine()) {
        throw failed("remote", "its kernel offers no Landlock to hold agents to their permissions",
                     "Use Linux 5.19 or later there, or `permissions: full`.");
    }
    if (venue.sandboxed) {
        const fs::path empty = host.places().state / "remote/trial";
        make_folders(empty);
        Dispatch dispatch{.argv = {"/bin/true"}, .directory = empty, .scratch = empty};
        dispatch.venue = {.project = empty, .workspace = empty, .sandboxed = true};
        dispatch.venue.sandbox = venue.sandbox;
        dispatch.venue.sandbox.toolchains.clear();
        host.call("executors.adopt", dispatch);
    }
    Row found;
    for (const auto& backend : host.get<std::vector<BackendEntry>>("backends.list")) {
        if (backend.installed && !backend.info.program.empty()) {
            found.push_back(backend.name);
        }
    }
    return {.message = found.empty() ? "no assistant" : fmt::format("{}", fmt::join(found, ", "))};
}

}  // namespace squads::remote
