#include "backends.hpp"

#include <fmt/format.h>

#include <future>
#include <squads/setup.hpp>
#include <squads/squad.hpp>
#include <squads/support/lines.hpp>
#include <squads/support/text.hpp>

namespace squads::setup {
namespace {

std::vector<BackendEntry> configured_backends(const Host& host) {
    return host.get<std::vector<BackendEntry>>("backends.list", {{"configured", true}});
}

using Changes = decltype(ProcessRequest::environment);

ProcessResult ask(const Host& host, const std::string& program, Row arguments,
                  Changes changes = {}) {
    arguments.insert(arguments.begin(), program);
    // Away from the project, whose settings could make an assistant run its code.
    return host.get<ProcessResult>(
        "process.run", ProcessRequest{std::move(arguments), "/", 30'000, std::move(changes)});
}

// "1.0.102" in "GitHub Copilot CLI 1.0.102."
std::string version_in(const std::string& text) {
    const std::string line = one_line(text);
    for (std::string_view word : split(line, ' ')) {
        word.remove_prefix(word.starts_with('v') ? 1 : 0);
        word.remove_suffix(word.ends_with('.') ? 1 : 0);
        if (word.find('.') != word.npos && std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
            return std::string(word);
        }
    }
    return clip(first_line(text), 40);
}

Probed probe(const Host& host, const BackendEntry& backend, const Changes& changes) {
    Probed found{backend};
    const BackendInfo& info = backend.info;
    if (!backend.installed || !backend.refusal.empty()) {
        found.trouble = backend.refusal;
        return found;
    }
    if (!info.version_arguments.empty()) {
        const ProcessResult result = ask(host, info.program, info.version_arguments);
        if (result.exit_status != 0) {
            found.trouble =
                fmt::format("`{}` {}: {}", info.program, describe_exit(result.exit_status),
                            first_line(result.errors));
            return found;
        }
        found.version = version_in(trim(result.output).empty() ? result.errors : result.output);
    }
    if (!info.login_arguments.empty()) {
        // One that hangs or crashes has not said that there is no login.
        const ProcessResult result = ask(host, info.program, info.login_arguments, changes);
        if (!result.timed_out && result.exit_status <= 1) {
            found.logged_in = result.exit_status == 0;
        }
    }
    return found;
}

std::string abilities_of(const Probed& backend) {
    Row words;
    for (const Permissions level : backend.permissions) {
        words.emplace_back(name_of(level));
    }
    for (const auto& [able, word] : {std::pair{backend.info.steers, "live steering"},
                                     {backend.info.resumes, "resume"},
                                     {backend.info.meters, "live cap"},
                                     {backend.info.mcp, "MCP"}}) {
        if (able) {
            words.emplace_back(word);
        }
    }
    return fmt::to_string(fmt::join(words, ", "));
}

std::string describe_version(const Probed& backend) {
    if (!backend.installed || backend.version.empty()) {
        return backend.installed ? "installed" : "not installed";
    }
    return backend.version + (backend.is_untested() ? " (untested)" : "");
}

}  // namespace

std::vector<Probed> probe_assistants(const Host& host) {
    // A login is asked about with the credentials that a run would have.
    auto changes =
        host.get<Setup>("credentials.setup", SetupRequest{host.places().project}).environment;
    std::vector<std::future<Probed>> asked;
    for (const BackendEntry& backend : configured_backends(host)) {
        if (backend.info.assistant) {
            asked.push_back(std::async(std::launch::async, probe, std::cref(host), backend,
                                       changes[backend.name]));
        }
    }
    std::vector<Probed> found;
    for (std::future<Probed>& answer : asked) {
        found.push_back(answer.get());
    }
    return found;
}

Reply list_backends(const Host& host, const Nothing&) {
    const auto squads = host.get<std::vector<SquadSummary>>("squads.all");
    Reply reply{.data = {{"backends", Json::array()}},
                .view = {view::table({"backend", "version", "login", "squads", "can"}, {})}};
    for (const Probed& backend : probe_assistants(host)) {
        Row users;
        for (const SquadSummary& squad : squads) {
            if (squad.backend == backend.name) {
                users.push_back(squad.name);
            }
        }
        const BackendInfo& info = backend.info;
        reply.data["backends"].push_back({{"name", backend.name},
                                          {"plugin", backend.plugin},
                                          {"installed", backend.installed},
                                          {"version", backend.version},
                                          {"testedVersion", info.tested_version},
                                          {"loggedIn", backend.logged_in},
                                          {"problem", backend.trouble},
                                          {"squads", users},
                                          {"tiers", info.tiers},
                                          {"capabilities",
                                           {{"permissions", backend.permissions},
                                            {"landlock", backend.confined},
                                            {"steers", info.steers},
                                            {"resumes", info.resumes},
                                            {"meters", info.meters},
                                            {"mcp", info.mcp}}}});
        reply.view[0].rows.push_back({backend.name, describe_version(backend),
                                      !backend.installed   ? ""
                                      : !backend.logged_in ? "unknown"
                                      : *backend.logged_in ? "yes"
                                                           : "no",
                                      fmt::to_string(fmt::join(users, ", ")),
                                      abilities_of(backend)});
        if (!backend.trouble.empty()) {
            host.warn(backend.name + ": " + backend.trouble);
        }
    }
    return reply;
}

Reply backend_names(const Host& host, const Nothing&) {
    Row names;
    for (const BackendEntry& backend : configured_backends(host)) {
        if (!backend.info.commands) {
            names.push_back(backend.name);
        }
    }
    return {.data = names};
}

}  // namespace squads::setup
