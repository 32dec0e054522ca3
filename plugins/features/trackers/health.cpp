#include "health.hpp"

#include <fmt/format.h>

namespace squads::trackers {
namespace {

std::string where_is(const Connection& connection) {
    const std::string project = connection.project_name();
    return fmt::format("{}{}{} at {}", project, project.empty() ? "" : " on ", connection.title,
                       connection.site.address);
}

// A server that cannot be reached says nothing of the token.
doctor::Check check_of(const char* name, bool offline, const std::function<Connection()>& connect) {
    try {
        const Connection connection = connect();
        offline ? connection.require_credential() : connection.probe();
        return {name, doctor::Health::Ok, where_is(connection) + (offline ? " (not asked)" : "")};
    } catch (const Error& error) {
        const Problem& problem = error.problem();
        const Row passing{"network", "timeout", "server", "rate_limited", "not_json"};
        if (std::ranges::count(passing, problem.code) > 0) {
            return {name, doctor::Health::Warning, "could not verify: " + problem.message,
                    problem.hint};
        }
        const bool is_unused = problem.code == "no_credential" || problem.code == "unknown_tracker";
        return {name, is_unused ? doctor::Health::Warning : doctor::Health::Error, problem.message,
                problem.hint};
    }
}

}  // namespace

Reply probe(const Host& host, const Choice& request) {
    const Connection tracker = Project(host).tracker(request);
    tracker.probe();
    return {.data = TrackerProbe{tracker.type, tracker.site.address, tracker.project_name()},
            .view = {view::text(fmt::format("The token is accepted for {}.", where_is(tracker)))}};
}

Reply check_health(const Host& host, const doctor::Request& request) {
    doctor::Checks checks;
    try {
        const Project project(host);
        if (!project.settings.tracker.type.empty()) {
            checks.push_back(
                check_of("tracker", request.offline, [&] { return project.tracker(); }));
        }
        if (!project.settings.pulls.type.empty()) {
            checks.push_back(
                check_of("pull requests", request.offline, [&] { return project.forge(); }));
        }
    } catch (const Error& error) {
        checks.push_back({"tracker", doctor::Health::Error, error.what(), error.problem().hint});
    }
    return {.data = checks};
}

}  // namespace squads::trackers
