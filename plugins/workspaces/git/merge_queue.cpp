// Judges a worktree's work on the tree that merging it would give, and only then moves the branch.
#include <regex>

#include "isolated.hpp"

namespace squads::git {
namespace {

constexpr const char* combination_text =
#include "combination.md.inc"
    ;
constexpr const char* conflict_text =
#include "conflict.md.inc"
    ;
constexpr const char* markers_text =
#include "resolve.md.inc"
    ;
constexpr const char* redo_text =
#include "binary.md.inc"
    ;
constexpr const char* unmergeable_text =
#include "unmergeable.md.inc"
    ;

// A pattern such as "build/" or "lib/" also hides a new folder of sources, deep in the tree.
void warn_of_ignored(const Repository& repository, const Turn& turn, const Slot& slot) {
    static const std::regex nested_folder(
        R"(.+/(?!node_modules/|__pycache__/|target/|venv/|\.)[^/]+/)");
    Row folders = slot.files(repository).ignored();
    std::erase_if(folders, [&](const std::string& path) {
        return !std::regex_match(path, nested_folder) ||
               fs::last_write_time(slot.lease.folder / path) < slot.entered;
    });
    if (!folders.empty()) {
        repository.host.warn(fmt::format(
            "'{}' has written in folders that git ignores, so its commit lacks them: {}",
            turn.task.name, name_some(folders)));
    }
}

}  // namespace

std::string Isolated::merged_since(const Repository& repository, const std::string& commit) {
    return clip(repository.git.run({"log", "--no-color", "--format=%s", "--name-status",
                                    commit + ".." + tip().id, "--"}),
                4000);
}

// If a check mends the task's `own` files, as a formatter does, it has passed them only as mended.
std::optional<Failed> Isolated::check(const Repository& repository, const Row& commands, Slot& slot,
                                      Commit& files, const std::string& label, const Row& own) {
    Subject checked = subject(slot, files.tree, label, [&] {
        if (slot.lease.state == SlotState::Building || slot.lease.tree != files.tree) {
            slot.check_out(repository, files.parent, files.tree);
        } else {
            slot.mark(SlotState::Building);
        }
        set_up(repository, slot);
    });
    checked.reuse = Reuse::Passes;
    if (!own.empty()) {
        checked.after = [&] {
            return slot.lease.tree = files.tree = slot.files(repository).tree_with(own);
        };
    }
    return run_.checks.run(repository.host, commands, std::move(checked));
}

// What no check can be relied on to notice.
std::optional<Failure> Isolated::flaw_in(const Repository& repository, const Turn& turn,
                                         const Lease& lease) {
    if (!lease.unsaved.empty()) {
        const std::string paths = name_some(lease.unsaved);
        return Failure{
            .kind = FailureKind::Check,
            .message =
                "changes inside a submodule or another repository cannot be merged: " + paths,
            .hint = fmt::format("They are kept in {}. For such work, give --no-worktree.",
                                lease.folder.string()),
            .evidence =
                turn.task.scripted ? "" : fmt::format(unmergeable_text, fmt::arg("paths", paths))};
    }
    std::unique_lock lock(mutex_);
    Row dropped = dropped_[turn.task.name];
    lock.unlock();
    for (const Change& change :
         dropped.empty() ? std::vector<Change>() : repository.changes(lease.onto, lease.tree)) {
        std::erase(dropped, change.path);
    }
    if (!dropped.empty()) {
        return Failure{
            .kind = FailureKind::Check,
            .message = "its changes to these binary files were not made again after a conflict: " +
                       name_some(dropped),
            .hint = fmt::format("Its own versions are under {}earlier/.", run_.refs.folder()),
            .evidence = fmt::format(redo_text, fmt::arg("files", name_some(dropped)))};
    }
    // Ours are named after commits, which those in a project's own documents and tests are not.
    const Row marked =
        turn.attempt == 1
            ? Row()
            : split_records(repository.git.bytes({"diff-tree", "-r", "-z", "--name-only",
                                                  "-G^(<{7}|>{7}) [0-9a-f]{40}", "--diff-filter=AM",
                                                  lease.onto, lease.tree}));
    if (marked.empty()) {
        return std::nullopt;
    }
    return Failure{.kind = FailureKind::Check,
                   .message = "conflict markers are left in " + name_some(marked),
                   .evidence = fmt::format(markers_text, fmt::arg("files", name_some(marked)))};
}

bool Isolated::has_lost(const Repository& repository, const Turn& turn) {
    return std::ranges::any_of(turn.task.rivals, [&](const std::string& rival) {
        const std::optional<Commit> work = repository.find(run_.refs.work(rival));
        return work && on_branch(work->id);
    });
}

Judgement Isolated::judge(const Repository& repository, const Turn& turn, Slot& slot) {
    const Lease& lease = slot.lease;
    // A runner may have died between moving the branch and recording that.
    if (const std::optional<Commit> work =
            turn.answered ? repository.find(run_.refs.work(turn.task.name)) : std::nullopt;
        work && on_branch(work->id)) {
        Judgement judgement = run_.checks.judge(turn, turn.placement.checks, std::nullopt);
        judgement.receipt->commit = work->id;
        add_changes(*judgement.receipt, repository.changes(work->parent, work->id));
        return judgement;
    }
    if (std::optional<Failure> flaw =
            turn.task.edits ? flaw_in(repository, turn, lease) : std::nullopt) {
        return {std::move(flaw)};
    }
    const std::optional<Commit> onto = on_branch(lease.onto);
    if (turn.task.edits && !turn.task.scripted) {
        warn_of_ignored(repository, turn, slot);
    }
    if (turn.task.edits && (!onto || lease.tree != onto->tree)) {
        return pass_queue(repository, turn, slot);
    }
    const Row commands = run_.checks.owed_for_no_change(turn);
    if (commands.empty() && !turn.task.edits) {
        return {};
    }
    Commit files{.tree = lease.tree, .parent = lease.onto};
    return run_.checks.judge(turn, commands, check(repository, commands, slot, files, "check"));
}

Judgement Isolated::pass_queue(const Repository& repository, const Turn& turn, Slot& slot) {
    const RunRefs& refs = run_.refs;
    const Row& commands = turn.placement.checks;
    Commit alone{.tree = slot.lease.tree, .parent = slot.lease.onto};
    std::unique_lock turn_in_queue(queue_);
    if (has_lost(repository, turn)) {
        return {Failure{FailureKind::Outrun}};
    }
    const Commit now = tip();
    const bool has_moved = now.id != alone.parent;
    const Merge merge =
        has_moved ? repository.merge_commits(now.id, refs.work(turn.task.name)) : Merge{alone.tree};
    if (!merge.conflicts.empty()) {
        return {Failure{
            .kind = FailureKind::Conflict,
            .message =
                "it conflicts with work that was merged first, in " + name_some(merge.conflicts),
            .evidence = fmt::format(conflict_text,
                                    fmt::arg("others", merged_since(repository, alone.parent)))}};
    }
    const std::vector<Change> changes = repository.changes(now.tree, merge.tree);
    Row own;
    for (const Change& change : changes) {
        if (change.kind != 'D' && !change.submodule) {
            own.push_back(change.path);
        }
    }
    Commit merged{.tree = merge.tree, .parent = now.id};
    const std::optional<Failed> failed = check(repository, commands, slot, merged, "check", own);
    Judgement judgement = run_.checks.judge(turn, commands, failed);
    if (!failed && merged.tree != now.tree) {
        const Commit commit = repository.commit(merged.tree, now.id, run_.commit_message(turn));
        // In this order: a ref that is on the branch is how a resume knows that this was done.
        repository.set_ref(refs.work(turn.task.name), commit.id);
        const std::scoped_lock lock(mutex_);
        repository.update_refs(fmt::format("update {} {}{}\n", refs.branch(), commit.id,
                                           history_.size() > 1 ? " " + now.id : ""));
        history_.push_back(commit);
        write_file(tip_note(), commit.id);
        judgement.receipt->commit = commit.id;
    } else if (!failed) {
        repository.set_ref(refs.work(turn.task.name),
                           repository.keep(now.tree, now.id, "Snapshot").id);
    }
    turn_in_queue.unlock();

    add_changes(*judgement.receipt, changes);
    if (failed && has_moved && !check(repository, commands, slot, alone, "alone")) {
        Failure& failure = *judgement.failure;
        failure.kind = FailureKind::Conflict;
        failure.message.insert(0, "it passes alone, but merged with the others' work ");
        failure.evidence.insert(
            0, fmt::format(combination_text,
                           fmt::arg("others", merged_since(repository, alone.parent))) +
                   "\n");
    }
    return judgement;
}

}  // namespace squads::git
