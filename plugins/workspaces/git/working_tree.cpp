#include "working_tree.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace squads::git {
namespace {

// A data set that the user has left lying about is not to be copied into their repository.
constexpr off_t most_untracked_bytes = 50 << 20;

}  // namespace

void remove_from(const fs::path& top, const std::string& path) {
    fs::remove_all(top / path);
    for (fs::path folder = (top / path).parent_path();
         folder != top && ::rmdir(folder.c_str()) == 0; folder = folder.parent_path()) {
    }
}

void copy_index(const fs::path& from, const fs::path& to) {
    std::error_code missing;
    const fs::file_time_type written = fs::last_write_time(from, missing);
    if (missing) {
        fs::remove(to);
        return;
    }
    const fs::path draft = to.native() + ".copy";
    fs::copy_file(from, draft, fs::copy_options::overwrite_existing);
    fs::last_write_time(draft, written);
    fs::rename(draft, to);
}

WorkingTree::WorkingTree(const Repository& repository, const fs::path& folder, fs::path index)
    : repository_(repository),
      folder_(folder),
      index_(std::move(index)),
      git_(repository.git.in(folder)
               .with("GIT_WORK_TREE", folder)
               .with("GIT_INDEX_FILE", index_)
               .setting("core.splitIndex=false")
               .setting("core.safecrlf=false")
               .setting("core.ignoreStat=false")
               .setting("core.sparseCheckout=false")) {
    ::unlink((index_.native() + ".lock").c_str());
}

WorkingTree WorkingTree::of_checkout(const Repository& repository, const fs::path& index) {
    make_folders(index.parent_path());
    copy_index(repository.layout.own / "index", index);
    return {repository, repository.layout.top, index};
}

bool WorkingTree::is_private(std::string_view path) const {
    for (size_t end = path.find('/'); end != std::string_view::npos;
         end = path.find('/', end + 1)) {
        if (private_paths.contains(std::string(path.substr(0, end)))) {
            return true;
        }
    }
    return private_paths.contains(std::string(path));
}

Row WorkingTree::untracked() const {
    Row paths = split_records(git_.bytes({"ls-files", "-z", "--others", "--exclude-standard"}));
    std::erase_if(paths, [this](const std::string& path) { return is_private(path); });
    return paths;
}

Row WorkingTree::ignored() const {
    Row paths;
    for (const std::string& entry : split_records(
             git_.bytes({"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules",
                         "--untracked-files=normal", "--ignored=matching"}))) {
        if (entry.starts_with("!! ")) {
            paths.push_back(entry.substr(3));
        }
    }
    return paths;
}

std::string WorkingTree::tree_with(const Row& paths) const {
    if (!paths.empty()) {
        git_.bytes({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"},
                   join_records(paths));
    }
    return git_.run({"write-tree"});
}

Snapshot WorkingTree::snapshot(bool keep_deleted) const {
    const bool is_users = folder_ == repository_.layout.top;
    Row added;
    if (keep_deleted) {
        added = split_records(git_.bytes({"ls-files", "-z", "--modified"}));
        std::erase_if(added, [this](const std::string& path) { return !is_file(folder_ / path); });
    } else {
        git_.run({"add", "--update", "--sparse"});
    }
    Snapshot snapshot;
    for (const std::string& path : untracked()) {
        struct stat status{};
        if (path.ends_with('/')) {
            snapshot.unsaved.push_back(path.substr(0, path.size() - 1));
        } else if (is_users && ::lstat((folder_ / path).c_str(), &status) == 0 &&
                   S_ISREG(status.st_mode) &&
                   (status.st_size > most_untracked_bytes ||
                    ::access((folder_ / path).c_str(), R_OK) != 0)) {
            snapshot.too_large.push_back(path);
        } else {
            added.push_back(path);
        }
    }
    snapshot.tree = tree_with(added);
    for_each_submodule(
        [&](const std::string& path, const WorkingTree& files, const std::string& commit) {
            const Snapshot inner = files.snapshot(keep_deleted);
            if (!inner.unsaved.empty() || inner.tree != files.repository_.find(commit)->tree) {
                snapshot.unsaved.push_back(path);
            }
        });
    return snapshot;
}

void WorkingTree::check_out(const std::string& tree) const {
    git_.run({"read-tree", "--reset", "-u", tree});
    for (const std::string& path : untracked()) {
        remove_from(folder_, path);
    }
    for_each_submodule(
        [&](const std::string& path, const WorkingTree& files, const std::string& commit) {
            if (!private_paths.contains(path)) {
                files.check_out(commit);
            }
        });
}

void WorkingTree::for_each_submodule(
    const std::function<void(const std::string&, const WorkingTree&, const std::string&)>& visit)
    const {
    if (folder_ == repository_.layout.top || !is_file(repository_.layout.top / ".gitmodules")) {
        return;
    }
    // Each is "MODE ID STAGE\tPATH".
    for (const std::string& entry : split_records(git_.bytes({"ls-files", "-z", "--stage"}))) {
        const std::string path = entry.substr(entry.find('\t') + 1);
        const fs::path original = repository_.layout.top / path;
        if (!entry.starts_with("160000") || !fs::exists(original / ".git") ||
            !is_folder(folder_ / path) || fs::exists(folder_ / path / ".git")) {
            continue;
        }
        const std::string commit(split(entry, ' ')[1]);
        if (const std::optional<Layout> layout = find_layout(repository_.host, original)) {
            if (const Repository inner(repository_.host, *layout); inner.find(commit)) {
                visit(path,
                      {inner, folder_ / path,
                       fmt::format("{}-{:x}", index_.string(), std::hash<std::string>()(path))},
                      commit);
            }
        }
    }
}

}  // namespace squads::git
