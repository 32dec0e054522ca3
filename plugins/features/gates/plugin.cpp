#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/format.hpp>

#include "policy.hpp"
#include "scripts.hpp"

namespace squads::gates {
namespace {

constexpr const char* run_operation = "gates.run";

Reply configure(const Host& host, const Nothing&) {
    const Places& places = host.places();
    const Choices choices = read_choices(places);
    if (!choices.enabled) {
        return {.data = nullptr};
    }
    Settings settings = choices.settings;
    for (const Script& script : find_scripts(choices, places)) {
        settings.scripts[script.event] = runnable_file(script, places);
    }
    if (settings.scripts.empty()) {
        host.warn(fmt::format(
            "quality hooks are on, but there is no on_idle, on_task_completed or on_task_failed in "
            "{}. A script needs the ending .sh, .js or .mjs, or has to be executable.",
            display_path(hook_folders(choices, places).front(), places.current)));
        return {.data = nullptr};
    }
    return {.data = Call{run_operation, {{"settings", settings}}}};
}

Reply run_hook(const Host& host, const HookRequest& request) {
    Invocation hook{.request = request,
                    .event = Json(request.event).get<Event>(),
                    .settings = request.settings.get<Settings>(),
                    .began = now_ms()};
    if (!hook.settings.scripts.contains(request.event)) {
        return {.data = Judgement{}};
    }
    if (hook.event == Event::Idle) {
        hook.request.task.reset();
    }
    hook.script = hook.settings.scripts.at(request.event);
    hook.result = host.get<CommandResult>("attempt.run", command_request(hook));
    hook.duration_ms = now_ms() - hook.began;

    const Consequence consequence =
        hook.result.passed() ? Consequence() : consequence_of(hook, count_reopens(hook));
    write_log(hook, consequence.reopens);
    if (!consequence.warning.empty()) {
        host.warn(consequence.warning);
    }
    return {.data = consequence.judgement};
}

Reply hooks_to_trust(const Host& host, const Nothing&) {
    std::vector<TrustItem> items;
    for (const Script& script : find_scripts(read_choices(host.places()), host.places())) {
        if (script.trust) {
            items.push_back(*script.trust);
        }
    }
    return {.data = items};
}

}  // namespace
}  // namespace squads::gates

SQUADS_PLUGIN(plugin, "gates", "feature", SQUADS_VERSION, "Runs a team's quality hooks") {
    using namespace squads::gates;
    plugin.operation({"gates.configure"}, configure);
    plugin.operation({run_operation}, run_hook);
    plugin.operation({"gates.to_trust", squads::trust_topic}, hooks_to_trust);
}
