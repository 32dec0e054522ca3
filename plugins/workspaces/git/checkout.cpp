#include "checkout.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>
#include <squads/support/config.hpp>
#include <squads/support/locked_file.hpp>

#include "in_place.hpp"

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
    if (is_being_edited(repository.layout)) {
        throw invalid("busy", "a run is editing your checkout right now",
                      "Wait for it; `squads runs` shows which.");
    }
    fs::remove_all(repository.layout.top / staging_name);
    head_ = repository.find("HEAD").value_or(Commit{});
    head_.tree = head_.id.empty() ? repository.empty_tree() : head_.tree;
    WorkingTree files = WorkingTree::of_checkout(repository, index_);
    files.private_paths = files_to_copy(repository, load_config(repository.host.places()).copy);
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

bool Checkout::has(const std::string& from, const std::string& to) const {
    const Merge merge = repository_.merge_trees(from, files_, to);
    return merge.conflicts.empty() && merge.tree == files_;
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

void Checkout::stage(const std::string& tree, const Row& paths, const fs::path& folder) const {
    if (!paths.empty()) {
        const WorkingTree files(repository_, repository_.layout.top, index_);
        files.git().run({"read-tree", tree});
        files.git().bytes({"checkout-index", "--prefix=" + (folder / "").string(), "-z", "--stdin"},
                          join_records(paths));
    }
}

// Gives a file's new version what git does not record of the present one: its mode, its line ends,
// and what a filter strips. Returns false if some of that would be lost.
bool Checkout::carry_over(const std::string& path, const fs::path& staging) const {
    const fs::path present = repository_.layout.top / path;
    const fs::path recorded = staging / "old" / path;
    const fs::path next = staging / "new" / path;
    const auto is_plain = [](const fs::path& file) {
        return fs::is_regular_file(fs::symlink_status(file));
    };
    if (!is_plain(present) || !is_plain(recorded)) {
        return true;
    }
    const auto with_lf = [](const fs::path& file) {
        return replace_all(read_file(file), "\r\n", "\n");
    };
    const std::string bytes = read_file(present);
    const bool is_recorded = bytes == read_file(recorded);
    const bool differs_in_ends = !is_recorded && with_lf(present) == with_lf(recorded);
    if (!is_plain(next)) {
        return is_recorded || differs_in_ends;
    }
    if (differs_in_ends) {
        write_file(next, replace_all(with_lf(next), "\n",
                                     bytes.find("\r\n") == std::string::npos ? "\n" : "\r\n"));
    } else if (!is_recorded && !repository_.git.ask({"merge-file", next, recorded, present})) {
        return false;
    }
    using enum fs::perms;
    const fs::perms runnable = owner_exec | group_exec | others_exec;
    const fs::perms old_mode = fs::status(present).permissions();
    const auto readers = static_cast<fs::perms>((static_cast<unsigned>(old_mode) & 0444U) >> 2U);
    fs::permissions(next,
                    fs::status(next).permissions() == fs::status(recorded).permissions() ? old_mode
                    : (fs::status(next).permissions() & owner_exec) == none ? old_mode & ~runnable
                                                                            : old_mode | readers);
    return true;
}

void Checkout::write_files(const std::vector<Change>& changes) const {
    const fs::path& top = repository_.layout.top;
    const fs::path staging = top / staging_name;
    make_folders(staging);
    write_file(staging / ".gitignore", "*\n");
    Row written;
    Row replaced;
    for (const Change& change : changes) {
        if (change.kind != 'D' && !change.submodule) {
            written.push_back(change.path);
        }
        if (change.kind != 'A' && !change.submodule) {
            replaced.push_back(change.path);
        }
    }
    stage(planned_, written, staging / "new");
    stage(files_, replaced, staging / "old");
    std::erase_if(replaced, [&](const std::string& path) { return carry_over(path, staging); });
    if (!replaced.empty()) {
        fs::remove_all(staging);
        throw invalid("in_the_way",
                      "nothing was changed, as these files have content that a git filter leaves "
                      "out, and it would be lost: " +
                          name_some(replaced),
                      "Copy them aside, and strip that content from them.");
    }
    for (const Change& change : changes) {
        if (change.kind == 'D' && !change.submodule) {
            remove_from(top, change.path);
        }
    }
    for (const std::string& path : written) {
        make_folders((top / path).parent_path());
        if (fs::is_directory(fs::symlink_status(top / path))) {
            fs::remove_all(top / path);  // It holds no file, or it would have been an obstacle.
        }
        fs::rename(staging / "new" / path, top / path);
    }
    fs::remove_all(staging);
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
        repository_.patient_git().run({"read-tree", "-m", "-i", staged_, planned_staged_});
        repository_.patient_git().ask({"update-index", "-q", "--refresh"});
        head = head_.id.empty() ? fmt::format("create HEAD {}\n", planned_head_->id)
                                : fmt::format("update HEAD {} {}\n", planned_head_->id, head_.id);
    }
    repository_.update_refs(head + refs);
    Row paths;
    std::ranges::transform(changes, std::back_inserter(paths), &Change::path);
    return paths;
}

}  // namespace squads::git
