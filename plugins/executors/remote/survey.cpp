// Tries a target before a run starts.
#include <fmt/format.h>
#include <sys/mman.h>

#include <squads/support/config.hpp>
#include <squads/support/git.hpp>

#include "frames.hpp"
#include "target.hpp"

namespace squads::remote {
namespace {

constexpr std::int64_t answer_ms = 60'000;

void require_portable(const Host& host, const fs::path& workspace) {
    const Git git(host, workspace);
    const std::string said =
        git.ask({"rev-parse", "--show-object-format", "--show-toplevel"}).value_or("");
    const fs::path top = said.substr(said.find('\n') + 1);
    if (said.empty() || top == host.places().user.parent_path() ||
        (top != workspace && git.ask({"check-ignore", "-q", "."}))) {
        throw invalid(
            "remote",
            fmt::format("code travels through git, and {} is in no repository", workspace.string()),
            "Run `git init` there.");
    }
    // It is put back into assistants' JSON as it is.
    if ((host.places().project.native() + workspace.native()).find_first_of("\"\\\n") !=
        said.npos) {
        throw invalid(
            "remote",
            "a project with a quote or a backslash in its path cannot go to another machine",
            "Rename its folder.");
    }
    const char* obstacle =
        !said.starts_with("sha1\n")    ? "SHA-256 object names"
        : is_file(top / ".gitmodules") ? "submodules"
        : read_file_if_present(top / ".gitattributes").value_or("").find("filter=") != said.npos
            ? "a filter such as Git LFS"
            : nullptr;
    if (obstacle != nullptr) {
        throw invalid("remote",
                      fmt::format("a repository with {} cannot go to another machine", obstacle),
                      "Run it with --on local.");
    }
}

void require_partition(const Host& host, const Target& target) {
    const auto result = host.get<ProcessResult>(
        "process.run",
        ProcessRequest{{"sinfo", "--all", "--noheader", "-o", "%R"}, "/", answer_ms});
    if (result.exit_status != 0) {
        throw invalid("remote", "Slurm does not answer: " + clip(one_line(result.errors), 300),
                      "See that `sinfo` works on this machine.");
    }
    const Row known = split_words(one_line(result.output));
    for (const std::string_view wanted : split(target.partition, ',')) {
        if (std::ranges::count(known, wanted) == 0) {
            throw invalid("unknown_partition",
                          fmt::format("the cluster has no partition '{}'", wanted),
                          suggest(wanted, known));
        }
    }
}

struct Trial {
    ProcessResult result;
    std::optional<Hello> hello;
    std::optional<Ending> ending;
};

Trial try_out(const Host& host, const Row& command, const Job& job) {
    const Descriptor memory(::memfd_create("trial", MFD_CLOEXEC));
    ProcessRequest request{command, "/", answer_ms};
    request.input_file = request.output_file = fmt::format("/proc/self/fd/{}", memory.get());
    write_all(memory, std::string(greeting) + encode(Kind::Job, to_text(job)), request.input_file);
    Trial trial{host.get<ProcessResult>("process.run", request)};
    Decoder decoder;
    decoder.feed(read_file(request.output_file));
    trial.result.errors += decoder.noise();
    while (const std::optional<Frame> frame = decoder.next()) {
        if (frame->kind == Kind::Hello) {
            require_same_version(trial.hello.emplace(from_text<Hello>(frame->bytes)));
        } else if (frame->kind == Kind::Ending) {
            trial.ending = from_text<Ending>(frame->bytes);
        }
    }
    return trial;
}

std::string examine_target(const Host& host, const Target& target, const Job& job) {
    constexpr size_t most_dead_nodes = 3;
    Trial trial = try_out(host, target.command({"--immediate=2"}), job);
    for (Row dead; !trial.ending && dead.size() < most_dead_nodes;) {
        if (dead.emplace_back(node_blamed_in(trial.result.errors)).empty()) {
            break;
        }
        trial = try_out(
            host,
            target.command({"--immediate=2", fmt::format("--exclude={}", fmt::join(dead, ","))}),
            job);
    }
    if (trial.hello && trial.ending) {
        if (trial.ending->passage != Passage::Returned) {
            throw invalid(
                trial.ending->passage == Passage::Missing ? "missing_assistant" : "remote",
                trial.ending->message, trial.ending->hint);
        }
        return fmt::format("{} has squads {} and {}", trial.hello->machine, trial.hello->version,
                           trial.ending->message);
    }
    const std::string& errors = trial.result.errors;
    if (target.is_cluster() &&
        (errors.find("nodes are busy") != errors.npos ||
         errors.find("queued and waiting") != errors.npos) &&
        errors.find("has been allocated") == errors.npos) {
        host.warn("no node is free just now, so each will be checked when a task reaches it");
        return "the cluster answers, but no node was free to be checked";
    }
    throw invalid(
        "remote",
        fmt::format("cannot start squads on {}: {}", target.name(),
                    trial.result.timed_out ? "it does not answer" : clip(one_line(errors), 400)),
        fmt::format("`{} {} --version` has to work without a question, and give {}. "
                    "`{}.program` in config names its path there.",
                    target.is_cluster() ? "srun" : "ssh " + target.host, target.program,
                    SQUADS_VERSION, target.executor));
}

}  // namespace

Survey survey(const Host& host, const Venue& venue) {
    const Config config = load_config(host.places());
    Survey found{read_target(host, venue.executor), installation_of(host.places()), config.copy};
    const bool is_cluster = found.target.is_cluster();
    if (const char* client = is_cluster ? "srun" : "ssh"; !find_program(client)) {
        throw invalid("remote", fmt::format("there is no `{}` on PATH", client),
                      fmt::format("Install it, as with `apt install {}-client`.",
                                  is_cluster ? "slurm" : "openssh"));
    }
    require_portable(host, venue.workspace);
    if (!found.target.partition.empty()) {
        require_partition(host, found.target);
    }
    Job job{.trial = true, .installation = found.installation};
    job.dispatch.venue = venue;
    found.summary = examine_target(host, found.target, job);
    return found;
}

}  // namespace squads::remote
