#include "runner/launching.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <atomic>
#include <random>
#include <squads/support/keeper_protocol.hpp>
#include <squads/support/landlock.hpp>

#include "loader/places.hpp"
#include "runner/run_folder.hpp"

namespace squads::runner {
namespace {

// One variable of a new process can hold 128 KiB.
constexpr size_t most_variable_bytes = 100 << 10;

void write_scratch(const std::string& scratch, const Launch& launch) {
    if (::mkdir(scratch.c_str(), 0700) != 0) {
        throw io_error("create", scratch);
    }
    for (const auto& [name, content] : launch.files) {
        const fs::path path =
            fs::path(scratch) / (fs::path("/") / name).lexically_normal().relative_path();
        make_folders(path.parent_path());
        write_file(path, content, 0600);
    }
}

std::string resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

// Links are followed only as far as the outermost folder that agents write. Below it an agent may
// have planted one, and the keeper grants no path that holds a link.
std::string resolved_above(const Row& folders, const std::string& path) {
    std::string_view outermost = path;
    for (const std::string& folder : folders) {
        if (folder.size() < outermost.size() &&
            path.starts_with((fs::path(folder) / "").native())) {
            outermost = folder;
        }
    }
    return outermost == path ? resolved(path)
                             : resolved(outermost) + "/" + path.substr(outermost.size());
}

// Landlock takes only what exists.
void make_named_folders(const Row& paths) {
    for (const std::string& path : paths) {
        if (std::error_code ignored; path.ends_with('/')) {
            fs::create_directories(path, ignored);
        }
    }
}

Row as_folders(const std::vector<fs::path>& paths) {
    Row folders;
    for (const fs::path& path : paths) {
        folders.push_back(path / "");
    }
    return folders;
}

// For Landlock. A sandbox has made what it needs, and has no links on the way to it.
Row writable_paths(const ClaimedRun& run, Permissions permissions, const Process::Command& command,
                   Row wanted, bool sandboxed) {
    for (const fs::path folder : run.assignments.backends->writable()) {
        wanted.push_back(folder / "");
    }
    if (sandboxed) {
        wanted.insert(wanted.end(), {"/tmp", environment("HOME")});
    } else {
        make_named_folders(wanted);
    }
    wanted.insert(wanted.end(), {command.scratch, "/dev/null", "/dev/zero", "/dev/tty", "/dev/ptmx",
                                 "/dev/pts", "/dev/shm"});
    Row folders = wanted;
    folders.push_back(command.directory);
    const auto real = [&](const Row& above, const std::string& path) {
        return sandboxed ? path : resolved_above(above, path);
    };
    const fs::path runs = fs::path(run.snapshot.run.folder()).parent_path();
    Row paths{real({runs}, run.snapshot.run.artifact_folder())};
    const std::string workspace = real({}, command.directory) + "/";
    for (const std::string& each : wanted) {
        const fs::path path = real(folders, each);
        // A project that lies in a cache folder is no less read-only for that.
        if (permissions != Permissions::Read ||
            !workspace.starts_with((path / "").lexically_normal().native())) {
            paths.push_back(path);
        }
    }
    if (permissions == Permissions::Edit) {
        paths.push_back(workspace);
    }
    return paths;
}

void withhold(const ClaimedRun& run, Process::Command& command) {
    for (const std::string& name : run.assignments.backends->setup.withheld) {
        command.environment[name] = std::nullopt;
    }
}

// Landlock goes on last, inside whatever the executor puts around the command.
void send_to(const Executor& executor, const Places& places, const ClaimedRun& run,
             Dispatch dispatch, Process::Command& command) {
    const journal::RunRecord& record = run.snapshot.run;
    const Setup& setup = run.assignments.backends->setup;
    if (!command.writable.empty()) {
        dispatch.argv = {places.programs / "keeper", keeper::confine_flag};
        // A remote executor renames paths, and has to know each by its spelling.
        for (const fs::path path : std::exchange(command.writable, {})) {
            dispatch.argv.push_back(executor.kind.remote ? path.lexically_normal() : path);
        }
        dispatch.argv.emplace_back("--");
    }
    dispatch.programs.push_back(command.argv.front());
    std::ranges::move(command.argv, std::back_inserter(dispatch.argv));
    dispatch.environment = std::move(command.environment);
    dispatch.directory = command.directory;
    dispatch.scratch = command.scratch;
    dispatch.readable.insert(dispatch.readable.end(), {loader::own_program(), places.programs,
                                                       places.data, record.folder()});
    dispatch.writable.push_back(record.artifact_folder() + "/");
    std::ranges::move(as_folders(setup.writable), std::back_inserter(dispatch.writable));
    dispatch.shared_stand_in = spare_folder(places, record) / "caches";
    dispatch.caches = as_folders(setup.caches);
    dispatch.run_folder = record.folder();
    dispatch.artifacts = record.artifact_folder();
    dispatch.spare = spare_folder(places, record);
    command.tethered = executor.kind.remote;
    Wrapped wrapped = executor.wrap(std::move(dispatch));
    command.argv = std::move(wrapped.argv);
    command.environment = std::move(wrapped.environment);
}

bool is_attempts_own(const AttemptSpec& spec, const std::string& path) {
    return (!spec.keep.empty() && (path + "/").starts_with(spec.keep + "/")) ||
           (path + "/").starts_with(spec.scratch + "/");
}

// Beside `keep`, which the agent can write.
std::string stand_in_of(const AttemptSpec& spec) {
    const fs::path keep = spec.keep;
    return keep.empty() ? "" : keep.parent_path().parent_path() / "stand-ins" / keep.filename();
}

}  // namespace

std::string new_scratch_path() {
    static const std::string prefix = [] {
        const std::string folder = environment("TMPDIR");
        return fmt::format("{}/{}{:x}-", folder.starts_with('/') ? folder : "/tmp",
                           keeper::scratch_prefix, std::random_device()());
    }();
    static std::atomic<unsigned> count;
    return prefix + std::to_string(++count);
}

std::string state_seen_from_outside(const AttemptSpec& spec, const std::string& folder) {
    return spec.sandboxed && !is_attempts_own(spec, folder) ? stand_in_of(spec) + folder : folder;
}

Process::Command prepare_launch(const Places& places, const ClaimedRun& run, engine::TaskId task,
                                const Backend& backend, const std::string& label,
                                const AttemptSpec& spec, Launch launch,
                                std::vector<Transcript> transcripts) {
    const std::string& scratch = spec.scratch;
    const journal::RunRecord& record = run.snapshot.run;
    const PlanTask& planned = run.plan.tasks[task];

    const std::string& wanted = run.plan.task;
    Process::Command command{std::move(launch.argv), std::move(launch.environment), spec.workspace,
                             record.mark() + label + "/"};
    command.environment.insert(planned.environment.begin(), planned.environment.end());
    command.environment.insert(
        {{"SQUADS_RUN_ID", record.id},
         {"SQUADS_EXECUTION_ID", record.id + "/" + planned.name},
         {"SQUADS_AGENT", planned.owner.empty() ? planned.name : planned.owner},
         {"SQUADS_TASK_ID", planned.name},
         {"SQUADS_SOCKET", spec.desk.empty() ? std::nullopt : std::optional(spec.desk)},
         {"SQUADS_CHECK_COMMAND", run.plan.check_command},
         {"SQUADS_TASK",
          wanted.size() <= most_variable_bytes ? std::optional(wanted) : std::nullopt},
         {"SQUADS_TASK_FILE", record.folder() + "/task.txt"},
         {"SQUADS_ARTIFACT_DIR", record.artifact_folder()},
         {"SQUADS_OUTPUT_PATH", record.artifact(planned.name)}});
    const Assignment& assignment = run.assignments.tasks[task];
    if (!is_remote(assignment.executor)) {
        command.environment.insert(backend.environment.begin(), backend.environment.end());
    }
    if (!backend.info.commands || run.plan.distrusted) {
        withhold(run, command);
    }
    if (!backend.info.commands || !launch.files.empty() || assignment.executor != nullptr) {
        write_scratch(scratch, launch);
        command.scratch = scratch;
        command.environment.insert({"TMPDIR", scratch});
    }
    if (backend.is_confined_at(assignment.permissions, spec.sandboxed)) {
        command.writable =
            writable_paths(run, assignment.permissions, command, launch.writable, spec.sandboxed);
    } else if (!spec.sandboxed) {
        make_named_folders(launch.writable);
    }
    if (assignment.executor != nullptr) {
        Dispatch dispatch{.writes = assignment.permissions != Permissions::Read,
                          .programs = {backend.info.program},
                          .needs = std::move(launch.needs),
                          .stand_in = stand_in_of(spec),
                          .purpose = backend.name,
                          .transcripts = std::move(transcripts)};
        if (is_remote(assignment.executor)) {
            dispatch.credentials = backend.environment;
        }
        std::ranges::copy_if(backend.config.argv, std::back_inserter(dispatch.programs),
                             [](const std::string& word) { return word.starts_with('/'); });
        for (const std::string& path : launch.writable) {
            (is_attempts_own(spec, path) ? dispatch.writable : dispatch.state).push_back(path);
        }
        send_to(*assignment.executor, places, run, std::move(dispatch), command);
    }
    return command;
}

Process::Command prepare_command(const Places& places, const ClaimedRun& run,
                                 const Executor* executor, const CommandRequest& request,
                                 const std::string& label, bool full) {
    const journal::RunRecord& record = run.snapshot.run;
    Process::Command command{{"/bin/sh", "-c", "--", "exec 2>&1\n" + request.command},
                             {request.environment.begin(), request.environment.end()},
                             request.directory,
                             record.mark() + label + "/",
                             new_scratch_path()};
    write_scratch(command.scratch, {});
    command.environment.insert({{"SQUADS_RUN_ID", record.id}, {"TMPDIR", command.scratch}});
    if (!full && keeper::can_confine()) {
        command.writable =
            writable_paths(run, Permissions::Edit, command, {"/tmp"}, confines(executor));
    }
    withhold(run, command);
    if (executor != nullptr) {
        send_to(*executor, places, run, {.readable = request.readable, .purpose = request.label},
                command);
    }
    return command;
}

}  // namespace squads::runner
