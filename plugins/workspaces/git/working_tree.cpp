#include "working_tree.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

namespace squads::git {
namespace {

// A data set that the user has left lying about is not to be copied into their repository.
constexpr off_t most_untracked_bytes = 50 << 20;

bool lies_in(const std::string& path, const std::string& folder) {
    return path == folder || path.starts_with(folder + "/");
}

std::string literal_pattern(const std::string& path) {
    std::string pattern = "/";
    for (const char letter : path) {
        pattern += std::string_view("*?[\\ ").find(letter) == std::string_view::npos ? "" : "\\";
        pattern += letter;
    }
    return pattern;
}

}  // namespace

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

Row WorkingTree::untracked() const {
    Row paths = split_records(git_.bytes({"ls-files", "-z", "--others", "--exclude-standard",
                                          "--directory", "--no-empty-directory"}));
    for (std::string& path : paths) {
        path.erase(path.find_last_not_of('/') + 1);
    }
    return paths;
}

Snapshot WorkingTree::snapshot(bool keep_deleted) const {
    const bool is_users = folder_ == repository_.layout.top;
    Snapshot snapshot;
    std::set<std::string> left_out;
    for (const std::string& path :
         split_records(git_.bytes({"ls-files", "-z", "--others", "--exclude-standard"}))) {
        const auto hidden = std::ranges::find_if(
            private_paths, [&](const std::string& each) { return lies_in(path, each); });
        struct stat status{};
        if (hidden != private_paths.end()) {
            left_out.insert(*hidden);
        } else if (path.ends_with('/')) {
            left_out.insert(snapshot.unsaved.emplace_back(path.substr(0, path.size() - 1)));
        } else if (is_users && ::lstat((folder_ / path).c_str(), &status) == 0 &&
                   S_ISREG(status.st_mode) &&
                   (status.st_size > most_untracked_bytes ||
                    ::access((folder_ / path).c_str(), R_OK) != 0)) {
            left_out.insert(path);
        }
    }
    std::string paths = std::string(".") + '\0';
    for (const std::string& path : left_out) {
        paths += ":(exclude,literal)" + path + '\0';
    }
    git_.bytes({"add", keep_deleted ? "--ignore-removal" : "--all", "--sparse",
                "--pathspec-from-file=-", "--pathspec-file-nul"},
               paths);
    snapshot.tree = git_.run({"write-tree"});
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
    Row clean{"clean", "-ffdq"};
    for (const std::string& path : private_paths) {
        clean.push_back("--exclude=" + literal_pattern(path));
    }
    git_.run(clean);
    for_each_submodule(
        [&](const std::string& path, const WorkingTree& files, const std::string& commit) {
            if (std::ranges::count(private_paths, path) == 0) {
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
