#include "survey.hpp"

#include <fmt/format.h>

#include <squads/support/git.hpp>

namespace squads::sandbox {
namespace {

void survey_git(const Git& git, const fs::path& workspace, Survey& found) {
    const auto said = git.ask({"rev-parse", "--path-format=absolute", "--git-common-dir",
                               "--git-path", "hooks", "--show-toplevel"});
    const std::string text = said.value_or("");
    const auto lines = split(text, '\n');
    if (lines.size() != 3) {
        return;
    }
    found.git_folder = lines[0];
    const auto guard = [&](const fs::path& path) {
        if (holds(workspace, path) && !holds(found.git_folder, path)) {
            found.guarded.push_back(path.lexically_relative(workspace));
        }
    };
    // Husky's hooks only call the scripts in the folder above them.
    const fs::path hooks = lines[1];
    if (holds(workspace, hooks)) {
        make_folders(hooks);
    }
    guard(hooks.filename() == "_" ? hooks.parent_path() : hooks);
    // Each is "file:ORIGIN", then "KEY\nVALUE".
    const std::string includes = git.outcome({"config", "-z", "--show-origin", "--type=path",
                                              "--get-regexp", "^include.*path$"})
                                     .output;
    const auto fields = split(includes, '\0');
    for (size_t field = 0; field + 1 < fields.size(); field += 2) {
        const fs::path origin =
            fs::path(lines[2]) / fields[field].substr(fields[field].find(':') + 1);
        const fs::path included =
            (origin.parent_path() / fields[field + 1].substr(fields[field + 1].find('\n') + 1))
                .lexically_normal();
        // Only what exists can be kept from being written.
        if (holds(workspace, included) && !fs::exists(included)) {
            make_folders(included.parent_path());
            create_file(included, "");
        }
        guard(included);
    }
    const std::string tracked = git.bytes({"ls-files", "-z", "--", ".env*"});
    for (const std::string_view name : split(tracked, '\0')) {
        found.tracked.emplace_back(name);
    }
}

}  // namespace

bool holds(const fs::path& folder, const fs::path& path) {
    return !folder.empty() && (path / "").native().starts_with((folder / "").native());
}

Survey survey(const Host& host, const Venue& venue) {
    const Places& places = host.places();
    Survey found{
        places.programs, places.user.parent_path(), {places.user, places.state, places.cache}};
    for (const fs::path& folder : {venue.project, venue.workspace}) {
        if (holds(fs::weakly_canonical(folder), fs::weakly_canonical(found.home))) {
            throw invalid("sandbox",
                          fmt::format("a sandbox hides the home folder, so it cannot work on {}",
                                      folder.string()),
                          "Run it in a project's own folder.");
        }
    }
    survey_git(Git(host, venue.workspace), venue.workspace, found);
    return found;
}

}  // namespace squads::sandbox
