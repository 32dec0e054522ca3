#include "loader/places.hpp"

#include <pwd.h>
#include <unistd.h>

#include <squads/support/text.hpp>

namespace squads::loader {
namespace {

fs::path prefix() {
    return own_program().parent_path().parent_path();
}

fs::path home_folder() {
    std::string home = environment("HOME");
    if (const passwd* user = home.empty() ? ::getpwuid(::getuid()) : nullptr) {
        home = user->pw_dir;
    }
    return fs::absolute(home.empty() ? "/" : home);
}

// The XDG specification says to ignore a relative path.
fs::path xdg_folder(const char* variable, const char* usual) {
    const fs::path folder = environment(variable);
    return (folder.is_absolute() ? folder : home_folder() / usual) / "squads";
}

// The home folder has a .squad and an .agents of the user's own, which make it no project.
bool holds_our_files(const fs::path& folder) {
    std::error_code ignored;
    return (is_folder(folder / ".squad") || is_folder(folder / ".agents/squads")) &&
           !fs::equivalent(folder, home_folder(), ignored);
}

// A linked worktree's .git is a file that leads to the repository of the main checkout.
fs::path main_checkout(const fs::path& checkout) {
    constexpr std::string_view label = "gitdir:";
    const std::string link = is_file(checkout / ".git") ? read_file(checkout / ".git") : "";
    if (!link.starts_with(label)) {
        return checkout;
    }
    const fs::path own = checkout / trim(std::string_view(link).substr(label.size()));
    const std::optional<std::string> common = read_file_if_present(own / "commondir");
    const fs::path repository = fs::weakly_canonical(own / trim(common.value_or("")));
    return common && repository.filename() == ".git" ? repository.parent_path() : checkout;
}

void find_project(Places& places) {
    places.project = places.workspace = places.current;
    fs::path marked;
    for (fs::path folder = places.current; folder.has_relative_path();
         folder = folder.parent_path()) {
        if (marked.empty() && holds_our_files(folder)) {
            places.project = places.workspace = marked = folder;
        }
        if (::access((folder / ".git").c_str(), F_OK) == 0) {
            places.workspace = marked.empty() ? folder : marked;
            // All worktrees of a repository are one project, unless this one alone has our files.
            const fs::path twin = fs::weakly_canonical(main_checkout(folder) /
                                                       places.workspace.lexically_relative(folder));
            places.project = marked.empty() || holds_our_files(twin) ? twin : marked;
            return;
        }
    }
}

}  // namespace

fs::path own_program() {
    static const fs::path program = fs::read_symlink("/proc/self/exe");
    return program;
}

fs::path library_folder() {
    return prefix() / "lib/squads";
}

fs::path user_folder() {
    return home_folder() / ".squad";
}

Places find_places(const std::optional<fs::path>& project) {
    std::error_code gone;  // The shell may be in a folder that has been removed.
    const fs::path current = fs::current_path(gone);
    Places places{.current = gone ? "/proc/self/cwd" : current,
                  .user = user_folder(),
                  .data = prefix() / "share/squads",
                  .state = xdg_folder("XDG_STATE_HOME", ".local/state"),
                  .cache = xdg_folder("XDG_CACHE_HOME", ".cache"),
                  .programs = library_folder()};
    if (!project) {
        find_project(places);
    } else if (is_folder(*project)) {
        places.project = places.workspace = fs::canonical(*project);
    } else {
        throw invalid("usage", "there is no folder " + project->string());
    }
    return places;
}

Places places_from(Places places, const fs::path& folder) {
    places.current = (places.current / folder).lexically_normal();
    find_project(places);
    return places;
}

}  // namespace squads::loader
