// Docker and Podman.
#include <fmt/format.h>
#include <unistd.h>

#include <squads/inventory.hpp>
#include <squads/support/node.hpp>

#include "engines.hpp"

namespace squads::sandbox {
namespace {

std::string image_of(const Venue& venue) {
    const std::string named = venue.sandbox.image.value_or(environment("SQUAD_RUNNER_IMAGE"));
    return named.empty() ? "squads-runner" : named;
}

// --mount takes a line of CSV.
std::string mount_field(std::string_view key, const fs::path& path) {
    const std::string field = fmt::format("{}={}", key, path.string());
    return field.find_first_of(",\"\n") == field.npos
               ? field
               : '"' + replace_all(field, "\"", "\"\"") + '"';
}

// An engine that cannot enforce a cap only prints a warning.
void require_caps(const Venue& venue, Node info) {
    const SandboxSettings& asked = venue.sandbox;
    const std::string controllers = to_text(info["host"]["cgroupControllers"].json());
    for (const auto& [wanted, dockers, podmans] :
         {std::tuple{asked.cpus.has_value(), "CpuCfsQuota", "cpu"},
          {asked.memory_bytes.has_value(), "MemoryLimit", "memory"},
          {asked.processes.has_value(), "PidsLimit", "pids"}}) {
        if (wanted && !info[dockers].is_true() &&
            controllers.find(to_text(podmans)) == std::string::npos) {
            throw invalid(
                "sandbox",
                fmt::format("{} cannot enforce the cap, as it has no {} cgroup controller",
                            venue.executor, podmans),
                "Delegate that controller to it, or use --on bubblewrap.");
        }
    }
}

}  // namespace

void find_container_engine(const Host& host, const Venue& venue, Survey& survey) {
    const std::string& name = venue.executor;
    survey.engine = find_program(name).value_or("");
    if (survey.engine.empty()) {
        throw invalid("sandbox", fmt::format("there is no `{}` on PATH", name),
                      "Install it, or use --on bubblewrap, which needs no engine.");
    }
    const auto asked = host.get<ProcessResult>(
        "process.run", ProcessRequest{{survey.engine, "info", "--format", "{{json .}}"}});
    const Json answer = parse_json_if_any(asked.output);
    const Node info(answer);
    if (asked.exit_status != 0 || !answer.is_object() || !info["ServerErrors"].entries().empty()) {
        throw invalid(
            "sandbox",
            fmt::format("{} does not answer: {}", name,
                        clip(one_line(asked.errors.empty() ? to_text(info["ServerErrors"].json())
                                                           : asked.errors),
                             300)),
            "Start its engine, or use --on bubblewrap, which needs none.");
    }
    require_caps(venue, info);
    survey.rootless =
        to_text(info["SecurityOptions"].json()).find("rootless") != std::string::npos ||
        info["host"]["security"]["rootless"].is_true();
    const std::string image = image_of(venue);
    if (image.starts_with('-') ||
        host.get<ProcessResult>("process.run",
                                ProcessRequest{{survey.engine, "image", "inspect", image}})
                .exit_status != 0) {
        throw invalid("sandbox", fmt::format("{} has no image '{}'", name, image),
                      fmt::format("Build it with `{} build -t {} {}`.", name, shell_quote(image),
                                  shell_quote((host.places().data / "sandbox").native())));
    }
}

Row container_command(const Dispatch& dispatch, const Survey& survey, const Access& access) {
    const SandboxSettings& asked = dispatch.venue.sandbox;
    Row argv{survey.engine,
             "run",
             "--rm",
             "--interactive",
             "--pull=never",
             "--read-only",
             "--cap-drop=ALL",
             "--security-opt=no-new-privileges",
             "--log-driver=none",
             survey.rootless ? "--user=0:0" : fmt::format("--user={}:{}", ::geteuid(), ::getegid()),
             "--env=SQUADS_ATTEMPT_ID"};
    if (asked.network == Network::None) {
        argv.emplace_back("--network=none");
    }
    if (asked.cpus) {
        argv.push_back(fmt::format("--cpus={}", *asked.cpus));
    }
    if (asked.memory_bytes) {
        argv.insert(argv.end(), {fmt::format("--memory={}", *asked.memory_bytes),
                                 fmt::format("--memory-swap={}", *asked.memory_bytes)});
    }
    if (asked.processes) {
        argv.push_back(fmt::format("--pids-limit={}", *asked.processes));
    }
    for (const auto& [path, mount] : lay_out(dispatch, survey, true)) {
        argv.push_back(fmt::format("--mount=type=bind,{},{}{}", mount_field("source", mount.source),
                                   mount_field("target", path),
                                   mount.kind == MountKind::Read ? ",readonly" : ""));
    }
    // Their values reach the engine through its environment, and so stay out of the process list.
    for (const auto& [name, value] : access.variables) {
        if (name != "PATH" && name != "SHELL" &&
            (asked.network != Network::None || !is_proxy_variable(name))) {
            argv.push_back("--env=" + name);
        }
    }
    argv.insert(argv.end(), {"--entrypoint=" + (survey.programs / "warden").native(),
                             image_of(dispatch.venue)});
    return argv;
}

}  // namespace squads::sandbox
