#include "listing.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace squads::api {
namespace {

// The helper is under a keeper, which ends whatever git leaves. A repository's config can name a
// program for git to start, as its file monitor.
std::optional<std::string> git_output(const fs::path& folder, Row words, const fs::path& scratch) {
    words.insert(words.begin(), {"git", "-C", folder, "-c", "core.fsmonitor=false"});
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    const fs::path output = scratch / "git.out";
    posix_spawn_file_actions_t actions{};
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                       O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int status = ::posix_spawnp(&child, "git", &actions, nullptr, argv.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (status == 0 && ::waitpid(child, &status, 0) == child && status == 0) {
        return read_file(output);
    }
    return std::nullopt;
}

// Where there is no repository that git will open, an empty one lets it read the .gitignore files.
std::optional<std::string> git_listing(const fs::path& folder, const fs::path& scratch) {
    Row words{"ls-files", "-z", "--cached", "--others", "--exclude-standard"};
    if (std::optional<std::string> listing = git_output(folder, words, scratch)) {
        return listing;
    }
    const std::string empty = scratch / "empty.git";
    git_output(scratch, {"init", "--quiet", "--bare", "--template=", empty}, scratch);
    words.insert(words.begin(), {"--git-dir=" + empty, "--work-tree=."});
    if (const fs::path own = folder / ".git/info/exclude"; is_file(own)) {
        words.push_back("--exclude-from=" + own.native());
    }
    return git_output(folder, words, scratch);
}

Row walk(const fs::path& root) {
    Row files;
    for (fs::recursive_directory_iterator
             entry(root, fs::directory_options::skip_permission_denied),
         end;
         entry != end; ++entry) {
        const fs::path path = entry->path().lexically_relative(root);
        if (*path.begin() == ".squad") {
            entry.disable_recursion_pending();
        } else if (path.filename() == ".gitignore" || path.filename() == ".git") {
            throw failed("git", "no file can be shown: git is needed to tell which are ignored");
        } else if (!entry->is_directory()) {
            files.push_back(path);
        }
    }
    return files;
}

}  // namespace

Row unignored_files(const fs::path& root, const fs::path& scratch) {
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) {
        ::unsetenv(name);
    }
    const std::optional<std::string> listing = git_listing(root, scratch);
    Row files = listing ? Row() : walk(root);
    const std::string names = listing.value_or("");
    for (const std::string_view name : split(names, '\0')) {
        const fs::path path = root / name.substr(0, name.find_last_not_of('/') + 1);
        std::error_code gone;
        const fs::file_type type = fs::symlink_status(path, gone).type();
        if (type == fs::file_type::regular || type == fs::file_type::symlink) {
            files.emplace_back(name);
        } else if (!name.empty() && !name.starts_with("./") && fs::exists(path / ".git", gone)) {
            // Git lists a submodule, or any other repository inside this one, as one name.
            for (const std::string& inner : unignored_files(path, scratch)) {
                files.push_back(fs::path(name) / inner);
            }
        }
    }
    std::ranges::sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
    return files;
}

}  // namespace squads::api
