#include "isolated.hpp"

#include <ranges>

#include "changes.hpp"

namespace squads::git {
namespace {

constexpr const char* worktree_text =
#include "worktree.md.inc"
    ;
constexpr const char* binary_text =
#include "binary.md.inc"
    ;
constexpr const char* resolve_text =
#include "resolve.md.inc"
    ;

fs::file_time_type last_move_of_head(const Repository& repository) {
    std::error_code no_log;
    return fs::last_write_time(repository.layout.own / "logs/HEAD", no_log);
}

// An agent may have left a link where a copy goes, and we would write through it.
void copy_into(const fs::path& folder, const fs::path& top, const std::string& path) {
    const fs::path target = folder / path;
    if (fs::weakly_canonical(target.parent_path()) != target.parent_path()) {
        throw failed("io", fmt::format("cannot copy {}: a link is in the way", path));
    }
    make_folders(target.parent_path());
    fs::remove_all(target);
    if (is_file(top / path)) {
        fs::copy_file(top / path, target);
    }
}

}  // namespace

void Isolated::load(const Repository& repository) {
    const std::scoped_lock lock(mutex_);
    if (!history_.empty()) {
        return;
    }
    const RunRefs& refs = run_.refs;
    copies_ = files_to_copy(repository, run_.settings.copy);
    if (is_file(tip_note()) && !repository.find(refs.branch())) {
        throw failed(
            "git",
            fmt::format("the branch {}, which had the run's finished work, has been deleted",
                        refs.branch_name()),
            "Start a new run.");
    }
    if (const std::optional<Commit> base = repository.find(refs.base())) {
        const std::string user =
            repository.git.run({"for-each-ref", "--format=%(worktreepath)", refs.branch()});
        if (!user.empty()) {
            throw failed(
                "git", fmt::format("the branch {} is checked out in {}", refs.branch_name(), user),
                "Switch to another there, and resume.");
        }
        history_ = repository.list(base->id, refs.branch());
        history_.push_back(*base);
        std::ranges::reverse(history_);
        has_base_ref_ = true;
        return;
    }
    head_moved_ = last_move_of_head(repository);
    history_ = {checkout_now(repository)};
}

Commit Isolated::checkout_now(const Repository& repository) const {
    if (const std::optional<Commit> head =
            run_.settings.clean ? repository.find("HEAD") : std::nullopt) {
        return *head;
    }
    WorkingTree checkout = WorkingTree::of_checkout(repository, run_.opened.keep / "base-index");
    checkout.private_paths = copies_;
    const std::string tree = checkout.snapshot().tree;
    const Commit head = repository.find("HEAD").value_or(Commit{});
    return head.tree == tree
               ? head
               : repository.commit(tree, head.id, fmt::format("{}\n", uncommitted_subject));
}

// Once the user has all that a team has done, it can begin again from what they have done since.
void Isolated::catch_up(const Repository& repository) {
    const fs::file_time_type moved = last_move_of_head(repository);
    if (!run_.settings.open || !at_work_.empty() || !has_base_ref_ || moved == head_moved_) {
        return;
    }
    const RunRefs& refs = run_.refs;
    const RunChanges changes(repository, refs.id);
    if (changes.landed < changes.merged.size()) {
        const std::string head = repository.find("HEAD").value_or(Commit{}).id;
        const bool is_known = head == history_.front().id || head == history_.front().parent ||
                              head == changes.at(refs.head_after()).value_or(Commit{}).id;
        if (!is_known && !std::exchange(has_warned_, true)) {
            repository.host.warn(
                "the team will not see your new commits until its own are landed: squads land " +
                refs.id);
        }
        return;
    }
    head_moved_ = moved;
    has_warned_ = false;
    const Commit base = checkout_now(repository);
    if (base.tree == history_.back().tree) {
        return;
    }
    std::string lines = fmt::format("update {} {}\n", refs.base(), base.id);
    for (const auto& [ref, commit] : changes.all) {
        const bool is_work =
            ref.starts_with(refs.work("")) && std::ranges::count(changes.unmerged, ref) == 0;
        if (is_work || ref == refs.branch() || ref == refs.landed() || ref == refs.head_before() ||
            ref == refs.head_after()) {
            lines += fmt::format("delete {}\n", ref);
        }
    }
    fs::remove(tip_note());
    repository.update_refs(lines);
    history_ = {base};
}

// Not until the check has passed on it, so that a resume after mending the checkout starts anew.
void Isolated::fix_base(const Repository& repository) {
    const std::scoped_lock lock(mutex_);
    if (!has_base_ref_) {
        repository.update_refs(fmt::format("update {0} {2}\nupdate {1} {2}\n", run_.refs.base(),
                                           run_.refs.begun_on(repository.branch()),
                                           history_.front().id));
        has_base_ref_ = true;
    }
}

Commit Isolated::tip() {
    const std::scoped_lock lock(mutex_);
    return history_.back();
}

std::optional<Commit> Isolated::on_branch(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(history_, id, &Commit::id);
    return found == history_.end() ? std::nullopt : std::optional(*found);
}

// A command begins afresh each time, so that what it does is done once.
std::optional<Commit> Isolated::unfinished_work(const Repository& repository, const Turn& turn) {
    const std::string ref = run_.refs.work(turn.task.name);
    std::optional<Commit> work =
        turn.attempt == 1 && !turn.answered ? std::nullopt : repository.find(ref);
    if (!work || turn.answered) {
        return work;
    }
    const std::optional<Commit> onto = on_branch(work->parent);
    const bool is_over = on_branch(work->id) || (onto && onto->tree == work->tree);
    if (!is_over && !turn.task.scripted && turn.task.edits) {
        return work;
    }
    if (!is_over) {
        repository.set_ref(run_.refs.earlier(turn.task.name, turn.attempt - 1), work->id);
    }
    const Commit now = tip();
    repository.set_ref(ref, repository.keep(now.tree, now.id, "Snapshot").id);
    return std::nullopt;
}

void Isolated::set_up(const Repository& repository, Slot& slot) const {
    const Settings& settings = run_.settings;
    if (settings.setup.empty()) {
        return;
    }
    repository.host.call("attempt.notice", Notice{"setting up: " + settings.setup});
    const auto result = repository.host.get<CommandResult>(
        "attempt.run", CommandRequest{"setup",
                                      settings.setup,
                                      slot.lease.folder / settings.layout->prefix,
                                      settings.timeout_ms,
                                      {{"SQUADS_CHECKOUT", run_.opened.workspace}}});
    if (!result.passed()) {
        throw failed("setup",
                     fmt::format("the set-up command `{}` {}{}", settings.setup,
                                 run_.checks.ending_of(result), last_lines(result)),
                     Checks::hint_for(result));
    }
    // What it has made is no more the task's work than a copied file is.
    for (const std::string& path : slot.files(repository).untracked()) {
        const std::string name = path.substr(0, path.find_last_not_of('/') + 1);
        if (std::ranges::count(slot.lease.unsaved, name) == 0) {
            slot.lease.private_paths.insert(name);
        }
    }
}

// A binary file has no markers: the merge keeps the other side's, and nothing of the task's own.
std::string Isolated::note_conflicts(const Repository& repository, const Turn& turn,
                                     const Commit& work, const Commit& onto, const Merge& merge) {
    std::set<std::string> dropped;
    for (const Change& change : repository.changes(work.parent, work.id)) {
        if (change.kind != 'D' && std::ranges::count(merge.conflicts, change.path) > 0) {
            dropped.insert(change.path);
        }
    }
    for (const Change& change : repository.changes(onto.tree, merge.tree)) {
        dropped.erase(change.path);
    }
    if (!dropped.empty()) {
        repository.set_ref(run_.refs.earlier(turn.task.name, turn.attempt - 1), work.id);
    }
    const std::scoped_lock lock(mutex_);
    const Row& paths = dropped_[turn.task.name] = Row(dropped.begin(), dropped.end());
    return fmt::format(resolve_text, fmt::arg("files", name_some(merge.conflicts))) +
           (paths.empty() ? ""
                          : "\n" + fmt::format(binary_text, fmt::arg("files", name_some(paths))));
}

void Isolated::furnish(const Repository& repository, Slot& slot) {
    for (const std::string& path : copies_) {
        copy_into(slot.lease.folder, repository.layout.top, path);
        slot.lease.private_paths.insert(path);
    }
    set_up(repository, slot);
}

Subject Isolated::subject(const Slot& slot, std::string tree, std::string label,
                          std::function<void()> before) const {
    const fs::path& prefix = run_.settings.layout->prefix;
    return {prefix.empty() ? slot.lease.folder : slot.lease.folder / prefix, std::move(tree),
            Reuse::All, std::move(label), std::move(before)};
}

Entered Isolated::enter(const Repository& repository, const Turn& turn) {
    load(repository);
    {
        const std::scoped_lock lock(mutex_);
        if (!turn.answered) {
            catch_up(repository);
        }
        at_work_.insert(turn.task.name);
    }
    try {
        Entered entered = make_ready(repository, turn);
        if (entered.failure) {
            leave(turn);
        }
        return entered;
    } catch (...) {
        leave(turn);
        throw;
    }
}

void Isolated::leave(const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    at_work_.erase(turn.task.name);
}

Entered Isolated::make_ready(const Repository& repository, const Turn& turn) {
    std::unique_lock lock(mutex_);
    std::optional<Slot> seat = std::exchange(seats_[turn.task.teammate], std::nullopt);
    lock.unlock();
    // A teammate that is up to date begins a new task without a single git command.
    const Commit newest = tip();
    const bool is_at_hand = seat && turn.attempt == 1 && run_.settings.setup.empty() &&
                            copies_.empty() && seat->lease.state == SlotState::Free &&
                            seat->lease.onto == newest.id && seat->lease.tree == newest.tree &&
                            seat->is_whole();
    Slot slot = is_at_hand
                    ? std::move(*seat)
                    : Pool(repository).take(run_.refs.id, turn.task, newest.id, std::move(seat));
    slot.lease.task = turn.task.name;
    const std::optional<Commit> work = unfinished_work(repository, turn);
    const Commit now = is_at_hand ? newest : tip();
    Commit files = work.value_or(Commit{.tree = now.tree, .parent = now.id});
    std::string conflicts;
    if (work && !turn.answered && work->parent != now.id) {
        slot.mark(SlotState::Building);
        // It may be from before the team caught up, and have nothing but HEAD in common with the
        // branch.
        const Merge merge = on_branch(work->parent)
                                ? repository.merge_commits(now.id, work->id)
                                : repository.merge_trees(repository.find(work->parent).value().tree,
                                                         now.tree, work->tree);
        conflicts =
            merge.conflicts.empty() ? "" : note_conflicts(repository, turn, *work, now, merge);
        files = repository.keep(merge.tree, now.id, "Snapshot");
        repository.set_ref(run_.refs.work(turn.task.name), files.id);
    }
    bool soiled = false;
    const bool is_ready = slot.lease.state != SlotState::Building &&
                          slot.lease.tree == files.tree && slot.lease.onto == files.parent;
    if (!is_ready) {
        slot.check_out(repository, files.parent, files.tree);
    }
    // A set-up command could not read a file that has conflict markers.
    if (!is_ready && conflicts.empty()) {
        furnish(repository, slot);
        soiled = !run_.settings.setup.empty();
    }
    const Subject before = subject(slot, files.tree, "before", [&] {
        slot.mark(SlotState::Building);
        soiled = true;
    });
    make_folders(before.directory);
    Entered entered{before.directory};
    entered.failure = run_.checks.guard(repository.host, before);
    if (entered.failure) {
        return entered;
    }
    fix_base(repository);
    entered.remark = !conflicts.empty() ? conflicts
                     : work || turn.answered
                         ? ""
                         : run_.checks.try_before(repository.host, turn, before);
    if (soiled) {
        slot.check_out(repository, files.parent, files.tree);
        make_folders(before.directory);
    }
    slot.mark(SlotState::Editing);
    slot.entered = fs::last_write_time(slot.home() / ".lease");
    lock.lock();
    entered.briefing =
        "\n" + fmt::format(worktree_text, fmt::arg("base", history_.front().id.substr(0, 12))) +
        briefing_on(turn.placement.checks);
    slots_.insert_or_assign(turn.task.name, std::move(slot));
    return entered;
}

void Isolated::snapshot(const Repository& repository, const Turn& turn) {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_.at(turn.task.name);
    lock.unlock();
    slot.save(repository);
}

Judgement Isolated::finish(const Repository& repository, const Turn& turn) {
    const std::shared_ptr<void> leaving(nullptr, [&](void*) { leave(turn); });
    std::unique_lock lock(mutex_);
    Slot slot = std::move(slots_.extract(turn.task.name).mapped());
    lock.unlock();
    slot.save(repository);
    const Lease saved = slot.lease;
    Judgement judgement;
    if (!slot.is_whole()) {
        judgement.failure = {FailureKind::Crash,
                             fmt::format("its worktree {} was deleted", saved.folder.string()),
                             "It goes on from its last snapshot, in a new one."};
    } else if (!turn.failed) {
        judgement = judge(repository, turn, slot);
    }
    const bool accepted = !turn.failed && !judgement.failure;
    // Otherwise what a check has left behind would pass for somebody's work.
    if (accepted && !turn.task.teammate.empty() && run_.settings.setup.empty() &&
        slot.lease.onto != tip().id) {
        const Commit now = tip();
        slot.check_out(repository, now.id, now.tree);
    } else if (slot.lease.state == SlotState::Building) {
        accepted ? slot.check_out(repository, slot.lease.onto, slot.lease.tree)
                 : slot.check_out(repository, saved.onto, saved.tree);
    }
    slot.mark(accepted ? SlotState::Free : SlotState::Left);
    if (!turn.task.teammate.empty()) {
        lock.lock();
        seats_[turn.task.teammate] = std::move(slot);
    }
    return judgement;
}

}  // namespace squads::git
