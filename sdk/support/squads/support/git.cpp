#include <fmt/format.h>
#include <sys/mman.h>

#include <squads/support/files.hpp>
#include <squads/support/git.hpp>
#include <squads/support/text.hpp>

namespace squads {

void Git::require_success(const Row& arguments, const ProcessResult& result) {
    if (result.exit_status != 0) {
        throw failed("git",
                     fmt::format("git {} {}", arguments.front(),
                                 result.timed_out ? "did not end in time"
                                                  : "failed: " + clip(trim(result.errors), 1000)));
    }
}

Git::Git(const Host& host, fs::path directory)
    : host_(host),
      // Git's housekeeping would go into the background, and be ended halfway.
      request_{.argv = {"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c",
                        "core.quotePath=false", "-c", "log.showSignature=false"},
               .directory = std::move(directory),
               .timeout_ms = 120'000,
               // Inside one of git's hooks, the last three would point at the commit under way.
               .environment = {{"GIT_TERMINAL_PROMPT", "0"},
                               {"GIT_INDEX_FILE", std::nullopt},
                               {"GIT_DIR", std::nullopt},
                               {"GIT_WORK_TREE", std::nullopt}}} {}

Git Git::in(fs::path directory) const {
    Git changed = *this;
    changed.request_.directory = std::move(directory);
    return changed;
}

Git Git::with(const std::string& name, std::string value) const {
    Git changed = *this;
    changed.request_.environment[name] = std::move(value);
    return changed;
}

Git Git::setting(const std::string& assignment) const {
    Git changed = *this;
    changed.request_.argv.insert(changed.request_.argv.end(), {"-c", assignment});
    return changed;
}

Git Git::within(std::int64_t milliseconds) const {
    Git changed = *this;
    changed.request_.timeout_ms = milliseconds;
    return changed;
}

ProcessResult Git::start(const Row& arguments, ProcessRequest request) const {
    request.argv.insert(request.argv.end(), arguments.begin(), arguments.end());
    return host_.get<ProcessResult>("process.run", request);
}

std::string Git::run(const Row& arguments) const {
    const ProcessResult result = start(arguments, request_);
    require_success(arguments, result);
    return std::string(trim(result.output));
}

std::optional<std::string> Git::ask(const Row& arguments) const {
    const ProcessResult result = start(arguments, request_);
    return result.exit_status == 0 ? std::optional(std::string(trim(result.output))) : std::nullopt;
}

// The host reads all of the input before the program starts, so one file in memory serves for both.
ProcessResult Git::outcome(const Row& arguments, std::string_view input) const {
    const Descriptor memory(::memfd_create("git", MFD_CLOEXEC));
    ProcessRequest request = request_;
    request.input_file = request.output_file = fmt::format("/proc/self/fd/{}", memory.get());
    write_all(memory, input, request.input_file);
    ProcessResult result = start(arguments, request);
    result.output = read_file(request.output_file);
    return result;
}

std::string Git::bytes(const Row& arguments, std::string_view input) const {
    ProcessResult result = outcome(arguments, input);
    require_success(arguments, result);
    return std::move(result.output);
}

}  // namespace squads
