#include "run_setup.hpp"

#include <fmt/format.h>

#include "auth.hpp"
#include "secrets.hpp"

namespace squads::credentials {
namespace {

Row withheld_variables(const Places& places, bool distrusted) {
    const std::string tracker = fold_case(configured_text(places, {"tracker", "type"}));
    // Otherwise agents keep GitHub's, which `gh` and Copilot work with.
    const bool withholds_github = distrusted || tracker == "github";
    Row names{"SQUAD_TRACKER_API_KEY"};
    std::vector<Service> services = known_services();
    if (!tracker.empty() && std::ranges::count(services, tracker, &Service::name) == 0) {
        services.push_back(service_named(tracker));
    }
    for (const Service& service : services) {
        if (service.name == "github"
                ? withholds_github
                : service.kind == ServiceKind::Tracker || service.kind == ServiceKind::Registry) {
            names.insert(names.end(), service.variables.begin(), service.variables.end());
        }
    }
    if (withholds_github) {
        names.insert(names.end(), {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"});
    }
    return names;
}

void add_stored_keys(const Places& places, Setup& setup) {
    for (const Service& service : known_services()) {
        const std::optional<Credential> key = service.kind == ServiceKind::Planner
                                                  ? find_credential(places, service.name)
                                                  : std::nullopt;
        if (key) {
            setup.environment["api"][service.variables.at(0)] = key->secret;
        }
    }
}

// A mode says who pays, so Claude Code does not start unless it can be followed.
void add_auth_mode(const Places& places, Setup& setup) {
    try {
        if (configured_mode(places).empty()) {
            return;
        }
        const Resolution resolution = resolve(places);
        setup.environment["claude"] = resolution.changes;
        if (resolution.mode == Mode::ApiKey && !resolution.available) {
            throw invalid("auth_unavailable", resolution.reason, resolution.credential_hint);
        }
    } catch (const Error& error) {
        setup.backends["claude"].refusal =
            fmt::format("{}. {}", error.what(), error.problem().hint);
    }
}

}  // namespace

Reply setup_for_run(const Host& host, const SetupRequest& request) {
    Places places = host.places();
    places.project = request.project.empty() ? places.project : request.project;
    Setup setup;
    setup.withheld = withheld_variables(places, request.distrusted);
    add_auth_mode(places, setup);
    try {
        warn_if_passed_over(host, places);
        add_stored_keys(places, setup);
    } catch (const Error& error) {
        host.warn(fmt::format("stored keys are passed over: {}", error.what()));
    }
    return {.data = setup};
}

}  // namespace squads::credentials
