#include "doctor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <functional>
#include <set>
#include <squads/dispatch.hpp>
#include <squads/inventory.hpp>
#include <squads/support/config.hpp>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>
#include <squads/support/trust.hpp>

#include "backends.hpp"

namespace squads::setup {
namespace {

using doctor::Check;
using doctor::Checks;
using doctor::Health;

Check check_assistant(const Probed& backend) {
    const BackendInfo& info = backend.info;
    const std::string found = !info.keys.empty()        ? "has a key"
                              : backend.version.empty() ? "installed"
                                                        : backend.version;
    if (!backend.trouble.empty()) {
        return {backend.name, Health::Warning, backend.trouble,
                info.install.empty() || !backend.refusal.empty()
                    ? ""
                    : fmt::format("Install it again with `{}`.", info.install)};
    }
    if (backend.logged_in == false) {
        return {backend.name, Health::Warning, found + ", not logged in",
                fmt::format("Log in with `{}`.", info.login)};
    }
    if (!backend.logged_in && !info.login_arguments.empty()) {
        return {backend.name, Health::Warning, found + ", could not verify its login",
                fmt::format("See what `{} {}` says.", info.program,
                            fmt::join(info.login_arguments, " "))};
    }
    const std::string detail = found + (backend.logged_in ? ", has a login" : "");
    if (backend.is_untested()) {
        return {backend.name, Health::Warning,
                fmt::format("{}; squads was tested with {}", detail, info.tested_version),
                "If its runs fail or their costs look wrong, try the tested version."};
    }
    return {backend.name, Health::Ok, detail};
}

// Of the backends that config chooses, each must exist and one must be installed.
Checks check_choice(const std::vector<Probed>& assistants, const Row& chosen) {
    bool any_installed = chosen.empty();
    for (const std::string& name : chosen) {
        const auto found = std::ranges::find_if(assistants, [&](const Probed& backend) {
            return backend.info.answers_to(backend.name, fold_case(name));
        });
        if (found == assistants.end() && fold_case(name) != "echo") {
            return {{"backend", Health::Error,
                     fmt::format("config chooses '{}', which is no backend", name),
                     "`squads backends` lists them."}};
        }
        any_installed |= found == assistants.end() || found->installed;
    }
    return any_installed
               ? Checks()
               : Checks{{"backend", Health::Error,
                         fmt::format("what config chooses is not installed: {}",
                                     fmt::join(chosen, ", ")),
                         "Install it, or choose another with `squads config set backend NAME`."}};
}

Checks check_prices(const Host& host) {
    host.call("prices.known", {{"model", ""}});
    return {};
}

Checks check_assistants(const Host& host) {
    const std::vector<Probed> assistants = probe_assistants(host);
    Checks checks = check_choice(assistants, load_config(host.places()).backends);
    bool any_ready = false;
    for (const Probed& backend : assistants) {
        if (backend.installed) {
            checks.push_back(check_assistant(backend));
            any_ready |= backend.trouble.empty() && backend.logged_in != false;
        }
    }
    if (!any_ready) {
        checks.push_back(
            {"assistants", Health::Error, "none is ready, so only --echo and run: steps work",
             std::ranges::none_of(assistants, &Probed::installed) && !assistants.empty()
                 ? fmt::format("Install one, as with `{}`. `squads backends` lists them.",
                               assistants[0].info.install)
                 : ""});
    }
    const bool confined = std::ranges::any_of(assistants, &Probed::confined);
    checks.push_back(confined ? Check{"confinement", Health::Ok, "Landlock holds agents' writes"}
                              : Check{"confinement", Health::Warning,
                                      "this kernel offers no Landlock, so most assistants can run "
                                      "only with `permissions: full`",
                                      "Use Linux 5.19 or later, with landlock in its lsm= list."});
    return checks;
}

Checks check_plugins(const Host& host) {
    const auto inventory = host.get<Inventory>("plugins.inventory");
    Checks checks{
        {"plugins", Health::Ok, format_count(inventory.plugins.size(), "plugin") + " loaded"}};
    for (const SkippedPlugin& skipped : inventory.skipped) {
        checks.push_back({"plugins", Health::Warning,
                          fmt::format("skipped {}: {}", skipped.path, skipped.reason),
                          skipped.reason.ends_with(Trust::how)
                              ? ""
                              : "Build the skipped plugin again, or remove it."});
    }
    return checks;
}

// It looks at the nearest folder that exists, so that asking creates nothing.
Check check_writable(const char* name, const fs::path& folder) {
    fs::path nearest = folder;
    while (::access(nearest.c_str(), F_OK) != 0 && nearest.has_relative_path()) {
        nearest = nearest.parent_path();
    }
    if (!is_folder(nearest) || ::access(nearest.c_str(), W_OK) != 0) {
        return {name, Health::Error, "cannot write in " + nearest.string()};
    }
    constexpr std::uintmax_t little = 50 << 20;
    if (const std::uintmax_t free = fs::space(nearest).available; free < little) {
        return {name, Health::Warning,
                fmt::format("only {} is free for {}", format_bytes(free), folder.string())};
    }
    return {name, Health::Ok, folder.string()};
}

Checks check_storage(const Host& host) {
    host.call("journal.runs", {{"limit", 1}});
    return {check_writable("journal", host.places().state),
            check_writable("run folders", host.places().project / ".squad/runs")};
}

Checks check_project(const Host& host) {
    const Config config = load_config(host.places());
    const std::string command = check_command(config, host.places().workspace);
    if (command.empty() && !config.check) {
        return {{"check command", Health::Warning, "none was found, so agents cannot run the tests",
                 "Name one with `squads config set check COMMAND`."}};
    }
    return {{"check command", Health::Ok, command.empty() ? "none, as config says" : command}};
}

// One part that fails does not keep the others from being looked at.
void add_checks(Checks& checks, const std::string& name, const std::function<Checks()>& examine) {
    try {
        std::ranges::move(examine(), std::back_inserter(checks));
    } catch (const Error& error) {
        checks.push_back({name, Health::Error, error.what(), error.problem().hint});
    }
}

// A file that does not parse stops many parts, and is named once.
Checks without_repeats(Checks checks) {
    std::set<std::string> errors;
    std::erase_if(checks, [&](const Check& check) {
        return check.status == Health::Error && !errors.insert(check.detail).second;
    });
    return checks;
}

Checks check_all(const Host& host, const doctor::Request& request) {
    // The plugins' come first, since what they mend can change what the others find.
    Checks checks;
    for (const std::string& provider :
         host.get<Row>("plugins.providers", {{"topic", doctor::topic}})) {
        add_checks(checks, provider.substr(0, provider.find('.')),
                   [&] { return host.get<Checks>(provider, request); });
    }
    for (const auto& part : {std::pair{"assistants", &check_assistants},
                             {"prices", &check_prices},
                             {"plugins", &check_plugins},
                             {"journal", &check_storage},
                             {"config", &check_project}}) {
        add_checks(checks, part.first, [&] { return part.second(host); });
    }
    return checks;
}

Checks check_executor(const Host& host, const std::string& name) {
    const ExecutorEntry tried =
        host.get<std::vector<ExecutorEntry>>("executors.list", {{"check", name}}).at(0);
    if (tried.problem) {
        return {{tried.kind.name, Health::Error, tried.problem->message, tried.problem->hint}};
    }
    return {{tried.kind.name, Health::Ok, tried.summary.empty() ? "ready" : tried.summary}};
}

}  // namespace

Reply run_doctor(const Host& host, const DoctorRequest& request) {
    const std::string on = fold_case(trim(request.on));
    Checks checks = without_repeats(on.empty() || on == local_executor ? check_all(host, request)
                                                                       : check_executor(host, on));
    const bool sound = std::ranges::count(checks, Health::Error, &Check::status) == 0;
    Reply reply{.data = {{"ok", sound}, {"checks", checks}},
                .view = {view::table({"check", "status", ""}, {})},
                .failed = !sound};
    for (const Check& check : checks) {
        reply.view.front().rows.push_back(
            {check.name,
             std::string(check.fixed && check.status == Health::Ok ? "fixed"
                                                                   : name_of(check.status)),
             check.detail});
        if (!check.hint.empty()) {
            reply.view.push_back(view::text(fmt::format(
                "{}{}: {}", reply.view.size() == 1 ? "\n" : "", check.name, check.hint)));
        }
    }
    return reply;
}

}  // namespace squads::setup
