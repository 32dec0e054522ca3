#include <future>
#include <squads/plugin.hpp>
#include <squads/support/tui/terminal.hpp>
#include <squads/threads.hpp>

#include "display.hpp"
#include "feed.hpp"

namespace squads::panel {
namespace {

struct PanelRequest {
    std::string run;
    bool all = false;
    SQUADS_FIELDS(run, all)
};

// The newest run that is going on, or else the newest.
std::optional<RunReport> likeliest_run(const Host& host) {
    const auto runs = host.get<std::vector<RunReport>>("journal.runs", {{"limit", 50}});
    if (runs.empty()) {
        return std::nullopt;
    }
    const auto running = std::ranges::find(runs, RunStatus::Running, &RunReport::status);
    return host.get<RunReport>("journal.run",
                               {{"id", (running == runs.end() ? runs[0] : *running).id}});
}

State first_state(const Host& host, const PanelRequest& request) {
    State state{.scope = request.all ? Scope::All : Scope::Project};
    if (!request.run.empty()) {
        open_run(state, host.get<RunReport>("runs.find", {{"run", request.run}}));
    } else if (std::optional<RunReport> run = request.all ? std::nullopt : likeliest_run(host)) {
        open_run(state, std::move(*run));
    } else {
        open_picker(state, state.scope);
    }
    return state;
}

Reply open_panel(const Host& host, const PanelRequest& request) {
    Terminal::require("Follow a run as text with `squads attach` or `squads logs -f`.");
    State state = first_state(host, request);
    Mailbox<Request> requests;
    Mailbox<Update> updates;
    std::future<bool> left_by_user = std::async(std::launch::async, [&] {
        try {
            const bool left = display(state, requests, updates);
            requests.post(Quit{});
            return left;
        } catch (...) {
            requests.post(Quit{});
            throw;
        }
    });
    // The warnings of that host stay off the screen, for the display to show.
    with_own_host(host, [&](const Host& own, Row& warnings) {
        Feed(own, warnings, requests, updates).serve();
    });
    const bool stopped = !left_by_user.get();
    return {.data = {{"id", state.run.id.empty() ? Json() : Json(state.run.id)}},
            .failed = stopped};
}

}  // namespace
}  // namespace squads::panel

SQUADS_PLUGIN(plugin, "panel", "surface", SQUADS_VERSION,
              "Shows and steers runs on a full screen") {
    plugin.operation(
        {"panel.open",
         "",
         "panel",
         "Runs",
         "Watch and steer a run on a full screen",
         "squads panel last",
         {{.name = "run",
           .help = "An id, the beginning of one, or `last`",
           .completion = "runs.ids"},
          {"all", "--all", squads::ArgumentType::Flag, "", "Pick from the runs of all projects"}}},
        squads::panel::open_panel);
}
