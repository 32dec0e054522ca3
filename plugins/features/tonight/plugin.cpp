#include <fmt/format.h>
#include <poll.h>

#include <squads/plugin.hpp>
#include <squads/support/runner_watch.hpp>
#include <squads/support/trust.hpp>

#include "minding.hpp"
#include "notify.hpp"
#include "outputs.hpp"
#include "starting.hpp"

namespace squads::tonight {
namespace {

struct NightChoice {
    std::string run;
    SQUADS_FIELDS(run)
};

Reply no_night() {
    return {.data = {{"id", nullptr}},
            .view = {view::text("This project has had no night yet."),
                     view::note("Begin one with `squads tonight SQUAD`.")}};
}

// A runner that was killed has written no report, so whoever asks first does.
Reply present(const Host& host, const Night& night, View (*show)(const MorningReport&)) {
    const MorningReport report = report_on(host, night);
    View blocks = show(report);
    try {
        save_outputs(host, night, report);
        blocks.push_back(
            view::note("Report: " + display_path(report.report_path, host.places().current)));
    } catch (const Error& error) {
        host.warn(error.what());
    }
    return {.data = report, .view = std::move(blocks)};
}

std::optional<Night> present_night(const Host& host) {
    std::optional<Night> running = latest_night(host, true);
    return running ? std::move(running) : latest_night(host, false);
}

Reply show_status(const Host& host, const Nothing&) {
    const std::optional<Night> night = present_night(host);
    return night ? present(host, *night, status_view) : no_night();
}

Reply show_report(const Host& host, const NightChoice& choice) {
    const std::optional<Night> night =
        choice.run.empty() || choice.run == "last"
            ? present_night(host)
            : Night::load(host, host.get<RunReport>("runs.find", choice).id);
    if (!night && !choice.run.empty()) {
        throw invalid("unknown_run", fmt::format("'{}' is no night", choice.run),
                      "See `squads runs`.");
    }
    return night ? present(host, *night, report_view) : no_night();
}

Reply stop_night(const Host& host, const Nothing&) {
    const std::optional<Night> night = present_night(host);
    if (!night) {
        return no_night();
    }
    const Json id{{"id", night->run.id}};
    Descriptor bell(host.get<int>("journal.bell", id));
    host.call("engine.cancel", id);
    while (bell && drain_bell(bell)) {
        pollfd watched{bell.get(), POLLIN, 0};
        ::poll(&watched, 1, -1);
    }
    return present(host, Night::load(host, night->run.id).value(), report_view);
}

void declare(Plugin& plugin) {
    using enum ArgumentType;
    constexpr const char* group = "Unattended work";
    plugin.operation(
        {"tonight.start", "", "tonight", group, "Work through squads' open goals until morning",
         "squads tonight engineering docs/writer --cost-cap 25",
         with_sandbox_flags(
             {{.name = "targets",
               .type = List,
               .value_name = "TARGET",
               .help = "SQUAD or SQUAD/AGENT",
               .required = true,
               .completion = "squads.names"},
              {"costCap", "--cost-cap", Amount, "USD", "The most to spend (usually 50)"},
              {"stopAt", "--stop-at", Text, "HH:MM", "The local time to stop (usually 07:00)"},
              {"maxRetries", "--max-retries", Count, "N",
               "Retries, and rounds of rework, for each task (usually 3)"},
              {"parallel", "-p,--parallel", Count, "N", "Goals at once (usually 4; 0 is all)"},
              {.name = "backend",
               .flags = "--backend",
               .value_name = "NAME",
               .help = "Run every agent on this assistant; A,B falls back from one to the next",
               .completion = "setup.backend_names"},
              {"model", "--model", Text, "", "Run every agent on this model"},
              {"check", "--check", Text, "COMMAND", "Use this as the project's check"},
              {"noCheck", "--no-check", Flag, "", "Run no check"},
              {"fixCheck", "--fix-check", Flag, "",
               "Begin though the check fails: the night is to mend it"},
              {"dryRun", "-d,--dry-run", Flag, "", "Show the plan, and start nothing"},
              {"verbose", "-v,--verbose", Flag, "", "Show the prompts too"}})},
        taking_sandbox_flags<NightRequest, start_night>);
    plugin.operation({"tonight.status", "", "tonight status", group, "Show how the night is going",
                      "squads tonight status"},
                     show_status);
    plugin.operation({"tonight.stop", "", "tonight stop", group,
                      "End the night now, and show its report", "squads tonight stop"},
                     stop_night);
    plugin.operation({"tonight.report",
                      "",
                      "tonight report",
                      group,
                      "Show what a night did, checked and spent",
                      "squads tonight report",
                      {{.name = "run",
                        .help = "An earlier night's id, or the beginning of it",
                        .completion = "runs.ids"}}},
                     show_report);
    plugin.operation({"tonight.mind", minder_topic}, mind_night);
    plugin.operation({"tonight.close", ended_topic}, close_night);
    plugin.operation({"tonight.to_trust", trust_topic}, notify_to_trust);
}

}  // namespace
}  // namespace squads::tonight

SQUADS_PLUGIN(plugin, "tonight", "feature", SQUADS_VERSION,
              "Works through goals overnight, and reports in the morning") {
    squads::tonight::declare(plugin);
}
