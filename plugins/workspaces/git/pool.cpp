#include "pool.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

#include "refs.hpp"

namespace squads::git {
namespace {

// So many worktrees of stopped tasks are left as they are, for the user to look at.
constexpr size_t most_left = 4;

enum Fitness { Own, Seat, Unused, Spare, Unfit };

Fitness fitness_of(const Lease& lease, const std::string& run, const WorkTask& task,
                   bool many_are_left) {
    if (lease.run == run && lease.task == task.name) {
        return Own;
    }
    if (!lease.unsaved.empty()) {
        return Unfit;
    }
    if (lease.run == run && !lease.teammate.empty()) {
        return lease.teammate == task.teammate ? Seat : Unfit;
    }
    return lease.state == SlotState::Editing ? Unfit
           : lease.state != SlotState::Left  ? Unused
           : many_are_left                   ? Spare
                                             : Unfit;
}

// Some tools make their caches read-only.
void remove_folder(const fs::path& folder) {
    std::error_code error;
    fs::remove_all(folder, error);
    if (error) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            if (entry.is_directory() && !entry.is_symlink()) {
                fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
            }
        }
        fs::remove_all(folder);
    }
}

}  // namespace

Slot::Slot(fs::path home, Descriptor lock) : home_(std::move(home)), lock_(std::move(lock)) {
    if (const std::optional<std::string> text = read_file_if_present(home_ / ".lease")) {
        lease = from_text<Lease>(*text);
    }
}

// Closing is not enough while another thread is starting a process, which shares the descriptor.
Slot::~Slot() {
    ::flock(lock_.get(), LOCK_UN);
}

std::optional<Slot> Slot::lock(const fs::path& home) {
    Descriptor lock = open_file(home, O_RDONLY | O_DIRECTORY);
    return ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::optional(Slot(home, std::move(lock)))
                                                       : std::nullopt;
}

void Slot::mark(SlotState state) {
    lease.state = state;
    replace_file(home_ / ".lease", to_text(lease));
}

WorkingTree Slot::files(const Repository& repository) const {
    WorkingTree files(repository, lease.folder, home_ / ".index");
    files.private_paths = lease.private_paths;
    return files;
}

// From what the .git file said before any agent could write to it.
fs::path Slot::record() const {
    return lease.folder / trim(std::string_view(lease.link).substr(lease.link.find(':') + 1));
}

bool Slot::is_whole() const {
    return !lease.link.empty() && is_file(lease.folder / ".git") &&
           read_file(lease.folder / ".git") == lease.link && is_file(record() / "HEAD");
}

bool Slot::save(const Repository& repository) {
    if (lease.state == SlotState::Building || !is_folder(lease.folder)) {
        return false;
    }
    // Files that went with the worktree itself were not deleted by its task.
    const Snapshot snapshot = files(repository).snapshot(!is_whole());
    const bool changed = snapshot.tree != lease.tree;
    if (changed) {
        const RunRefs refs{lease.run};
        repository.set_ref(lease.state == SlotState::Free
                               ? fmt::format("{}found/{}", refs.folder(), now_ms())
                               : refs.work(lease.task),
                           repository.keep(snapshot.tree, lease.onto, "Snapshot").id);
    }
    if (changed || snapshot.unsaved != lease.unsaved) {
        lease.tree = snapshot.tree;
        lease.unsaved = snapshot.unsaved;
        mark(lease.state);
    }
    return changed;
}

void Slot::check_out(const Repository& repository, const std::string& onto,
                     const std::string& tree) {
    if (lease.state != SlotState::Building) {
        mark(SlotState::Building);
    }
    WorkingTree own = files(repository);
    own.private_paths.insert(lease.unsaved.begin(), lease.unsaved.end());
    own.check_out(tree);
    for (const char* stale : {"HEAD.lock", "index.lock"}) {
        ::unlink((record() / stale).c_str());
    }
    repository.git.with("GIT_DIR", record()).run({"update-ref", "--no-deref", "HEAD", onto});
    copy_index(home_ / ".index", record() / "index");
    lease.onto = onto;
    lease.tree = tree;
}

void Slot::make(const Repository& repository, const std::string& commit) {
    // Some tools take a project's name from its folder's.
    const std::string name = repository.layout.top.filename();
    lease = {.folder = home_ / (name.starts_with('.') ? "_" + name : name)};
    mark(SlotState::Building);
    repository.git.run({"worktree", "add", "--quiet", "--force", "--force", "--detach",
                        "--no-checkout", lease.folder, commit});
    lease.link = read_file(lease.folder / ".git");
}

// Not `git worktree prune`, which would also forget the user's own on a disk that is not mounted.
void Slot::remove(const Repository& repository) {
    mark(SlotState::Building);
    const fs::path records = repository.layout.common / "worktrees";
    for (const std::string& name : names_in(records)) {
        const std::string path = read_file_if_present(records / name / "gitdir").value_or("");
        if (fs::weakly_canonical(records / name / trim(path)).parent_path().parent_path() ==
            home_) {
            fs::remove_all(records / name);
        }
    }
    for (const std::string& name : names_in(home_)) {
        if (name != ".lease") {
            remove_folder(home_ / name);
        }
    }
    lease = {};
    mark(SlotState::Building);
}

Pool::Pool(const Repository& repository)
    : repository_(repository),
      folder_(fs::weakly_canonical(repository.host.places().state) / "worktrees" /
              fmt::format("{:016x}", std::hash<std::string>()(repository.layout.common))) {}

Slot Pool::take(const std::string& run, const WorkTask& task, const std::string& commit,
                std::optional<Slot> held) const {
    make_folders(folder_);
    Descriptor turn = lock_folder(folder_);
    std::vector<Slot> idle;
    if (held) {
        idle.push_back(std::move(*held));
    }
    for (const std::string& name : names_in(folder_)) {
        if (std::optional<Slot> slot = Slot::lock(folder_ / name)) {
            idle.push_back(std::move(*slot));
        }
    }
    const auto left = std::ranges::count(idle, SlotState::Left,
                                         [](const Slot& slot) { return slot.lease.state; });
    const auto fitness = [&](const Slot& slot) {
        return fitness_of(slot.lease, run, task, std::cmp_greater(left, most_left));
    };
    std::ranges::stable_sort(idle, {}, [&](const Slot& slot) {
        return std::pair(fitness(slot), slot.lease.run);  // An id begins with its time.
    });
    std::optional<Slot> taken;
    if (!idle.empty() && fitness(idle[0]) != Unfit) {
        taken = std::move(idle[0]);
    }
    idle.clear();
    for (int number = 1; !taken; ++number) {
        if (const fs::path home = folder_ / std::to_string(number); fs::create_directory(home)) {
            taken = Slot::lock(home);
        }
    }
    const bool own = fitness(*taken) == Own;
    const bool is_seat = fitness(*taken) == Seat;
    // Its task may be about to look for that work on its ref. Otherwise nobody has to wait.
    if (taken->is_whole() && (own || taken->lease.state == SlotState::Free)) {
        turn.close();
    }
    // Nothing of a repository that was deleted and made again can be put into the new one.
    if (taken->is_whole() || (!taken->lease.onto.empty() && repository_.find(taken->lease.onto))) {
        taken->save(repository_);
    } else if (taken->lease.state == SlotState::Left) {
        taken->mark(SlotState::Editing);
    }
    if (!own &&
        (!taken->lease.unsaved.empty() || (taken->lease.state == SlotState::Editing && !is_seat))) {
        turn.close();
        taken.reset();
        return take(run, task, commit, std::nullopt);
    }
    if (!taken->is_whole()) {
        taken->remove(repository_);
        taken->make(repository_, commit);
    }
    if (!own || taken->lease.run != run) {
        taken->lease.run = run;
        taken->lease.task = task.name;
        taken->lease.private_paths.clear();
        taken->mark(SlotState::Building);
    }
    taken->lease.teammate = task.teammate;
    return std::move(*taken);
}

size_t Pool::for_each(const std::function<void(Slot&)>& visit) const {
    if (!is_folder(folder_)) {
        return 0;
    }
    const Descriptor turn = lock_folder(folder_);
    size_t busy = 0;
    for (const std::string& name : names_in(folder_)) {
        if (std::optional<Slot> slot = Slot::lock(folder_ / name)) {
            visit(*slot);
        } else {
            ++busy;
        }
    }
    return busy;
}

}  // namespace squads::git
