#include "survey.hpp"

#include <fmt/format.h>

#include <squads/support/git.hpp>
#include <squads/support/wildcards.hpp>

#include "mounts.hpp"

namespace squads::sandbox {
namespace {

class GitSurveyor {
public:
    GitSurveyor(const Host& host, const fs::path& workspace)
        : git_(host, workspace), workspace_(workspace) {}

    GitSurvey survey() && {
        const std::string places =
            git_.ask({"rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path",
                      "hooks", "--show-toplevel"})
                .value_or("");
        if (const auto lines = split(places, '\n'); lines.size() == 3) {
            found_.folder = lines[0];
            const fs::path below = workspace_.lexically_relative(lines[2]);
            found_.depth =
                below == "." ? 0 : static_cast<size_t>(std::distance(below.begin(), below.end()));
            add_hooks(lines[1]);
            add_settings(lines[2]);
            add_submodules(found_.folder);
            add_tracked();
        }
        for (const char* pattern : {"*/.git", "*/*/.git"}) {
            for (const fs::path nested : paths_matching(workspace_, pattern)) {
                guard(nested);
                found_.configs.push_back(nested / "config");
            }
        }
        return std::move(found_);
    }

private:
    void guard(const fs::path& path, const char* ending = "") {
        if (holds(workspace_, path) && !holds(found_.folder, path)) {
            found_.guarded.push_back(path.lexically_relative(workspace_).native() + ending);
        }
    }

    void add_hooks(const fs::path& hooks) {
        // Husky's hooks only call the scripts in the folder above them.
        guard(hooks.filename() == "_" ? hooks.parent_path() : hooks, "/");
        for (const std::string& name : names_in(hooks)) {
            if (type_of(hooks / name) == fs::file_type::symlink) {
                guard(real_path(hooks / name));
            }
        }
    }

    void add_settings(const fs::path& top) {
        // Each is "file:ORIGIN", then "KEY\nVALUE".
        const std::string said =
            git_.outcome({"config", "-z", "--show-origin", "--type=path", "--get-regexp",
                          "^(include.*path|core.excludesfile)$"})
                .output;
        const auto fields = split(said, '\0');
        for (size_t field = 0; field + 1 < fields.size(); field += 2) {
            const fs::path origin = top / fields[field].substr(fields[field].find(':') + 1);
            const std::string_view setting = fields[field + 1];
            const fs::path value = setting.substr(setting.find('\n') + 1);
            if (setting.starts_with("core.")) {
                found_.excludes = top / value;
            } else {
                guard(plain(origin.parent_path() / value));
            }
        }
    }

    // A submodule's repository is below `modules`, at its name, and its config says where its files
    // are.
    void add_submodules(const fs::path& folder) {
        if (!is_file(folder / "config")) {
            for (const std::string& name : names_in(folder)) {
                add_submodules(folder / name);
            }
            return;
        }
        found_.configs.push_back(folder / "config");
        if (folder != found_.folder) {
            const auto files = git_.ask({"config", "--file", folder / "config", "core.worktree"});
            if (const fs::path link = plain(folder / files.value_or("")) / ".git"; is_file(link)) {
                guard(link);
            }
        }
        add_submodules(folder / "modules");
    }

    void add_tracked() {
        const std::string names = paths_matching(workspace_, ".env*").empty()
                                      ? ""
                                      : git_.bytes({"ls-files", "-z", "--", ".env*"});
        for (const std::string_view name : split(names, '\0')) {
            found_.tracked.emplace_back(name);
        }
    }

    Git git_;
    fs::path workspace_;
    GitSurvey found_;
};

}  // namespace

GitSurvey survey_git(const Host& host, const fs::path& workspace) {
    return GitSurveyor(host, workspace).survey();
}

Survey survey(const Host& host, const Venue& venue) {
    constexpr std::int64_t least_memory_bytes = 8 << 20;
    const Places& places = host.places();
    Survey found{
        places.programs, places.user.parent_path(), {places.user, places.state, places.cache}};
    std::vector<fs::path> shown = venue.sandbox.toolchains;
    shown.insert(shown.end(), {venue.project, venue.workspace});
    for (const fs::path& folder : shown) {
        if (holds(real_path(folder), real_path(found.home))) {
            throw invalid("sandbox",
                          fmt::format("a sandbox hides the home folder, so it cannot show {}",
                                      folder.string()),
                          "Work in a project's own folder, and name toolchains one by one.");
        }
        if (real_path(folder).empty()) {
            host.warn(
                fmt::format("`sandbox.toolchains` has {}, which does not exist", folder.string()));
        }
    }
    if (venue.sandbox.memory_bytes.value_or(least_memory_bytes) < least_memory_bytes) {
        throw invalid("sandbox", "a sandbox needs at least 8 MiB of memory");
    }
    return found;
}

}  // namespace squads::sandbox
