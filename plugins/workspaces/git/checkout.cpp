#include "checkout.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>
#include <squads/support/locked_file.hpp>

namespace squads::git {
namespace {

// In the checkout, since a file can be renamed only within its file system.
constexpr const char* staging_name = ".squads-landing";

}  // namespace

Checkout::Checkout(const Repository& repository)
    : repository_(repository),
      lock_(lock_folder(repository.layout.own)),
      index_(repository.layout.own / "squads-index") {
    require_settled(repository.host, repository.layout);
    if (const fs::path lock = repository.layout.own / "index.lock"; is_file(lock)) {
        throw invalid("busy", fmt::format("another git command holds {}", lock.string()),
                      "Wait for it. If none is running, remove that file.");
    }
    fs::remove_all(repository.layout.top / staging_name);
    head_ = repository.find("HEAD").value_or(Commit{});
    head_.tree = head_.id.empty() ? repository.empty_tree() : head_.tree;
    const WorkingTree files = WorkingTree::of_checkout(repository, index_);
    const std::optional<std::string> staged = files.git().ask({"write-tree"});
    if (!staged) {
        fs::remove(index_);
        throw invalid("unsettled", "your checkout has unresolved conflicts",
                      "Resolve them first; `git status` lists them.");
    }
    staged_ = *staged;
    planned_ = files_ = files.snapshot().tree;
}

Checkout::~Checkout() {
    ::unlink(index_.c_str());
}

Row Checkout::plan_change(const std::string& from, const std::string& to) {
    Merge merge = repository_.merge_trees(from, planned_, to);
    planned_ = merge.conflicts.empty() ? merge.tree : planned_;
    return std::move(merge.conflicts);
}

bool Checkout::plan_head(const Commit& commit) {
    const Merge merge = repository_.merge_trees(head_.tree, staged_, commit.tree);
    if (merge.conflicts.empty()) {
        planned_head_ = commit;
        planned_staged_ = merge.tree;
    }
    return merge.conflicts.empty();
}

// Files that no snapshot shows: ignored ones, and those that the user has told git not to look at.
void Checkout::refuse_obstacles(const std::vector<Change>& changes) const {
    std::set<std::string> unwatched;
    for (const std::string& entry :
         split_records(repository_.git.bytes({"ls-files", "-z", "-v"}))) {
        if (entry[0] == 'S' || std::islower(entry[0]) != 0) {
            unwatched.insert(entry.substr(2));
        }
    }
    std::set<fs::path> deleted;
    for (const Change& change : changes) {
        if (change.kind == 'D') {
            deleted.insert(repository_.layout.top / change.path);
        }
    }
    const auto stays = [&](const fs::path& path) {
        const fs::file_status status = fs::symlink_status(path);
        return fs::exists(status) && !fs::is_directory(status) && !deleted.contains(path);
    };
    const auto is_blocked = [&](const fs::path& path) {
        for (fs::path above = path; above != repository_.layout.top; above = above.parent_path()) {
            if (stays(above)) {
                return true;
            }
        }
        std::error_code no_folder;
        return std::ranges::any_of(fs::recursive_directory_iterator(path, no_folder), stays);
    };
    Row obstacles;
    for (const Change& change : changes) {
        const fs::path path = repository_.layout.top / change.path;
        if (!change.submodule && ((change.kind == 'A' && is_blocked(path)) ||
                                  (unwatched.contains(change.path) && fs::exists(path)))) {
            obstacles.push_back(change.path);
        }
    }
    if (!obstacles.empty()) {
        throw invalid("in_the_way",
                      "nothing was changed, as files of yours that git ignores would be "
                      "overwritten: " +
                          name_some(obstacles),
                      "Move them aside.");
    }
}

void Checkout::write_files(const std::vector<Change>& changes) const {
    const fs::path& top = repository_.layout.top;
    const fs::path staging = top / staging_name / "files";
    make_folders(staging);
    write_file(top / staging_name / ".gitignore", "*\n");
    std::string written;
    for (const Change& change : changes) {
        written += change.kind == 'D' || change.submodule ? "" : change.path + '\0';
    }
    const WorkingTree files(repository_, top, index_);
    files.git().run({"read-tree", planned_});
    files.git().bytes({"checkout-index", "--prefix=" + (staging / "").string(), "-z", "--stdin"},
                      written);
    for (const Change& change : changes) {
        if (change.kind == 'D' && !change.submodule) {
            fs::remove(top / change.path);
            for (fs::path folder = (top / change.path).parent_path();
                 folder != top && ::rmdir(folder.c_str()) == 0; folder = folder.parent_path()) {
            }
        }
    }
    for (const std::string& path : split_records(written)) {
        make_folders((top / path).parent_path());
        if (fs::is_directory(fs::symlink_status(top / path))) {
            fs::remove_all(top / path);  // It holds no file, or it would have been an obstacle.
        }
        fs::rename(staging / path, top / path);
    }
    fs::remove_all(top / staging_name);
}

Row Checkout::apply(const std::string& backup, const std::string& refs) {
    const std::vector<Change> changes = repository_.changes(files_, planned_);
    if (!changes.empty()) {
        refuse_obstacles(changes);
        repository_.set_ref(backup, repository_.keep(files_, head_.id, "Snapshot").id);
        write_files(changes);
    }
    std::string head;
    if (planned_head_ && planned_head_->id != head_.id) {
        repository_.git.run({"read-tree", "-m", "-i", staged_, planned_staged_});
        repository_.git.ask({"update-index", "-q", "--refresh"});
        head = head_.id.empty() ? fmt::format("create HEAD {}\n", planned_head_->id)
                                : fmt::format("update HEAD {} {}\n", planned_head_->id, head_.id);
    }
    repository_.update_refs(head + refs);
    Row paths;
    std::ranges::transform(changes, std::back_inserter(paths), &Change::path);
    return paths;
}

}  // namespace squads::git
