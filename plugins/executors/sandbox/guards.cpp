#include "guards.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/wildcards.hpp>

#include "layout.hpp"

namespace squads::sandbox {
namespace {

// Of use only to a sandbox that root has started.
constexpr const char* system_secrets[] = {"/etc/shadow",   "/etc/shadow-", "/etc/gshadow",
                                          "/etc/gshadow-", "/etc/ssh",     "/etc/ssl/private"};

// A remote's URL may hold a token, as may the header that a CI checkout leaves.
std::string without_credentials(std::string_view config) {
    std::string kept;
    for (const std::string_view line : split(config, '\n')) {
        const size_t scheme = line.find("://");
        const size_t at = line.rfind('@', line.find('/', scheme + 3));
        if (scheme != line.npos && at != line.npos && at > scheme &&
            !line.substr(0, scheme).ends_with("ssh")) {
            kept += fmt::format("{}{}\n", line.substr(0, scheme + 3), line.substr(at + 1));
        } else if (!starts_with_folded(trim(line), "extraheader")) {
            kept += fmt::format("{}\n", line);
        }
    }
    return kept;
}

class Guards {
public:
    Guards(const Dispatch& dispatch, const Survey& survey, Mounts& mounts)
        : dispatch_(dispatch),
          survey_(survey),
          mounts_(mounts),
          real_directory_(real_path(dispatch.directory)) {}

    void guard_workspace() {
        Row names = survey_.git.guarded;
        for (const std::string name : guarded_folders) {
            names.push_back(name + "/");
        }
        for (const std::string& name : names) {
            const fs::path path = plain(dispatch_.directory / name);
            // What is added in a worktree is seen in its diff before it reaches the checkout.
            if (type_of(path) == fs::file_type::not_found &&
                dispatch_.directory == dispatch_.venue.workspace) {
                make_folders(name.ends_with('/') ? path : path.parent_path());
                if (!name.ends_with('/')) {
                    create_file(path, "");
                }
            }
            if (const fs::path real = as_shown(path);
                holds(dispatch_.directory, real) && real != dispatch_.directory) {
                pin_parents(real);
                mounts_.bind(real, MountKind::Read);
            }
        }
    }

    void hide_secrets() {
        const fs::path top = repository_top(dispatch_, survey_);
        for (const fs::path& base : {dispatch_.venue.project, dispatch_.directory}) {
            for (fs::path folder = base;
                 folder == base || (holds(top, folder) && folder.has_relative_path());
                 folder = folder.parent_path()) {
                hide_usual_secrets(folder, folder == base);
            }
            for (const fs::path& pattern : dispatch_.venue.sandbox.hide) {
                hide_matches(base, pattern);
            }
        }
        for (const fs::path& folder : survey_.own_folders) {
            hide(folder);
        }
        for (const char* secret : system_secrets) {
            if (::geteuid() == 0) {
                hide(secret);
            }
        }
        for (const fs::path& path : survey_.git.configs) {
            const std::string text = mounts_.shows(path) && type_of(path) == fs::file_type::regular
                                         ? read_file(path)
                                         : "";
            if (const std::string kept = without_credentials(text); trim(kept) != trim(text)) {
                mounts_.replace(path, kept);
            }
        }
    }

private:
    // Where its links lead, as that is spelt inside. Empty if it does not exist.
    fs::path as_shown(const fs::path& path) const {
        const fs::path real = real_path(path);
        return holds(real_directory_, real)
                   ? plain(dispatch_.directory / real.lexically_relative(real_directory_))
                   : real;
    }

    // A folder above a mount could be renamed, and so leave its name free, unless it is a mount
    // too.
    void pin_parents(const fs::path& path) {
        for (fs::path folder = path.parent_path(); holds(dispatch_.directory, folder);
             folder = folder.parent_path()) {
            if (mounts_.kind_at(folder) == MountKind::Write) {
                mounts_.bind(folder, MountKind::Write);
            }
        }
    }

    void hide(const fs::path& named) {
        for (const fs::path& path : {plain(named), as_shown(named)}) {
            const fs::file_type type =
                path.empty() || !mounts_.shows(path) ? fs::file_type::none : type_of(path);
            // Below a link in the workspace it is hidden where that leads.
            if ((type == fs::file_type::directory || type == fs::file_type::regular) &&
                (!holds(dispatch_.directory, path) || path == as_shown(path))) {
                pin_parents(path);
                type == fs::file_type::directory ? mounts_.empty_folder(path)
                                                 : mounts_.replace(path, "");
            }
        }
    }

    void hide_usual_secrets(const fs::path& folder, bool is_project) {
        for (const fs::path path : paths_matching(folder, ".env*")) {
            const bool is_wanted =
                is_toolchain(dispatch_.venue.sandbox, dispatch_.venue.project / path.filename()) ||
                std::ranges::count(survey_.git.tracked, path.filename().native()) > 0;
            if (is_file(path) && !(is_project && is_wanted)) {
                hide(path);
            }
        }
        hide(folder / ".squad/secrets.yaml");
    }

    void hide_matches(const fs::path& base, const fs::path& pattern) {
        const fs::path& project = dispatch_.venue.project;
        const bool is_inside = holds(project, pattern);
        const fs::path folder = is_inside ? base : pattern.parent_path();
        const fs::path rest = is_inside ? pattern.lexically_relative(project) : pattern.filename();
        hide(folder / rest);
        for (const fs::path path : paths_matching(folder, rest)) {
            hide(path);
        }
    }

    const Dispatch& dispatch_;
    const Survey& survey_;
    Mounts& mounts_;
    fs::path real_directory_;
};

}  // namespace

void require_guardable(const fs::path& workspace) {
    for (const char* name : guarded_folders) {
        if (type_of(workspace / name) == fs::file_type::symlink) {
            throw invalid(
                "sandbox",
                fmt::format(
                    "a sandbox cannot keep {} from being replaced, as it is a symbolic link",
                    (workspace / name).string()),
                "Put the folder itself there.");
        }
    }
}

fs::path repository_top(const Dispatch& dispatch, const Survey& survey) {
    fs::path top = dispatch.directory;
    for (size_t level = 0; level < survey.git.depth; ++level) {
        top = top.parent_path();
    }
    return survey.git.folder.empty() ? "" : top;
}

void add_guards(const Dispatch& dispatch, const Survey& survey, Mounts& mounts) {
    Guards guards(dispatch, survey, mounts);
    if (dispatch.writes) {
        guards.guard_workspace();
    }
    guards.hide_secrets();
}

}  // namespace squads::sandbox
