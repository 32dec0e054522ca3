#include "compose.hpp"

#include <unistd.h>

namespace squads::stack::compose {
namespace {

constexpr std::int64_t question_ms = 10'000;
constexpr std::int64_t change_ms = 30 * 60'000;  // The first `up` pulls the images.

// Passwords go by the environment, which other users cannot read.
std::string run(const Stack& stack, const Row& verb, const Row& names, std::int64_t timeout_ms) {
    const fs::path file = stack.host().places().data / "stack/compose.yaml";
    ProcessRequest request;
    // Users share an engine, but not their passwords.
    request.argv = {"docker", "compose", "--project-name", fmt::format("squads-{}", ::getuid()),
                    "--file", file};
    request.argv.insert(request.argv.end(), verb.begin(), verb.end());
    request.argv.insert(request.argv.end(), names.begin(), names.end());
    request.directory = stack.folder();
    request.timeout_ms = timeout_ms;
    request.environment.insert(stack.saved().values.begin(), stack.saved().values.end());
    const auto result = stack.host().get<ProcessResult>("process.run", request);
    if (result.timed_out || result.exit_status != 0) {
        const std::string_view errors = trim(result.errors);
        throw failed(
            "docker",
            fmt::format("`docker compose {}` {}", verb[0],
                        result.timed_out
                            ? "did not end in time"
                            : "failed: " + clip(errors.substr(errors.rfind('\n') + 1), 500)),
            "See that Docker is running, and that you may use it.");
    }
    return result.output;
}

}  // namespace

bool is_available(const Host& host) {
    const auto succeeds = [&](Row argv) {
        const ProcessRequest request{std::move(argv), "/", question_ms};
        return host.get<ProcessResult>("process.run", request).exit_status == 0;
    };
    return find_program("docker") && succeeds({"docker", "compose", "version"}) &&
           succeeds({"docker", "info"});
}

void up(const Stack& stack, const Row& names) {
    run(stack, {"up", "--detach"}, names, change_ms);
}

Row down(const Stack& stack, const Row& names, bool all) {
    const auto is_named = [&](std::string_view name) {
        return std::ranges::count(names, name) > 0;
    };
    Row containers = running(stack);
    std::erase_if(containers,
                  [&](const std::string& name) { return !is_named(split(name, '-')[0]); });
    if (all) {
        run(stack, {"down"}, {}, change_ms);
    } else if (!containers.empty()) {
        run(stack, {"stop"}, containers, change_ms);
    }
    std::erase_if(containers, std::not_fn(is_named));
    return containers;
}

Row running(const Stack& stack) {
    return split_words(
        one_line(run(stack, {"ps", "--services", "--status", "running"}, {}, question_ms)));
}

std::string log(const Stack& stack, const std::string& name, size_t lines) {
    return run(stack, {"logs", "--no-color", "--no-log-prefix", "--tail", std::to_string(lines)},
               {name}, question_ms);
}

}  // namespace squads::stack::compose
