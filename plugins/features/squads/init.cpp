#include "init.hpp"

#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/locked_file.hpp>
#include <squads/support/yaml_edit.hpp>

#include "project.hpp"

namespace squads::roster {
namespace {

// SQUAD.md comes last, so that an init which is cut short leaves no squad that lacks its agents.
Row add_example(const Host& host, const InitRequest& request) {
    const fs::path from = host.places().data / "templates" / request.starter;
    const fs::path to = ".agents/squads/engineering";
    Row names = names_in(from);
    std::ranges::stable_partition(names,
                                  [](const std::string& name) { return name != "SQUAD.md"; });
    Row created;
    for (const std::string& name : names) {
        const fs::path path = host.places().project / to / name;
        if (!request.dry_run) {
            make_folders(path.parent_path());
        }
        if (request.dry_run ? !is_file(path) : create_file(path, read_file(from / name))) {
            created.push_back(to / name);
        }
    }
    return created;
}

// Returns false if the file is in a style that a line cannot be added to.
bool record_check(const fs::path& path, const std::string& command) {
    LockedFile file(path, max_input_bytes);
    try {
        file.assign(with_key_set(path, file.text(), "check", to_text(command)));
    } catch (const Error&) {
        return false;
    }
    file.commit();
    return true;
}

// Returns a line about each.
std::string apply_settings(const Host& host, const InitRequest& request, bool dry_run) {
    if (request.no_planner && !request.planner.empty()) {
        throw invalid("usage", "--planner and --no-planner cannot both be given");
    }
    const std::string plans = request.no_planner ? "false" : request.planner.empty() ? "" : "true";
    std::string text;
    for (const auto& [key, value] : {std::pair{"project.name", request.name},
                                     {"project.primaryLanguage", request.language},
                                     {"tracker.type", request.tracker},
                                     {"tracker.workspace", request.tracker_workspace},
                                     {"tracker.project", request.tracker_project},
                                     {"planner.enabled", plans},
                                     {"planner.provider", request.planner}}) {
        if (!value.empty()) {
            const Reply reply =
                host.call("config.set", {{"key", key}, {"value", value}, {"dryRun", dry_run}});
            text += reply.view.at(0).text + "\n";
        }
    }
    return text;
}

}  // namespace

Reply init(const Host& host, const InitRequest& request) {
    const Places& places = host.places();
    const Config config = load_config(places);
    const std::string check = check_command(config, places.workspace);
    // Nothing is created unless every flag's value will do.
    const std::string foreseen = apply_settings(host, request, true);

    Row created = Project(host).squad_names().empty() ? add_example(host, request) : Row();
    if (!is_folder(places.project / ".agents/memory")) {
        created.emplace_back(".agents/memory/");
        if (!request.dry_run) {
            make_folders(places.project / ".agents/memory");
        }
    }
    std::string text;
    for (const std::string& path : created) {
        text += fmt::format("{} {}\n", request.dry_run ? "Would create" : "Created", path);
    }
    // In the home folder, that file is the user's config for every project.
    const fs::path config_file = places.project / ".squad/config.yaml";
    const bool records = !config.check && !check.empty() &&
                         config_file.parent_path() != places.user &&
                         (request.dry_run || record_check(config_file, check));
    if (records) {
        text += fmt::format("{} the check command in .squad/config.yaml: {}\n",
                            request.dry_run ? "Would record" : "Recorded", check);
    }
    text += request.dry_run ? foreseen : apply_settings(host, request, false);
    Reply reply{
        .data = {{"project", places.project},
                 {"created", created},
                 {"checkCommand", check},
                 {"recordedCheck", records},
                 {"dryRun", request.dry_run}},
        .view = {view::text(
            text.empty() ? fmt::format("{} is set up already.", places.project.string()) : text)}};
    if (check.empty() && !config.check) {
        reply.view.push_back(
            view::note("No check command was found. Set `check:` in .squad/config.yaml so that "
                       "agents can run your tests."));
    }
    if (!request.dry_run) {
        reply.view.push_back(view::text(
            fmt::format("\nNext:\n  squads status\n  squads run {} --dry-run\n  squads install",
                        shell_quote(Project(host).squad_names().at(0)))));
    }
    return reply;
}

}  // namespace squads::roster
