#include "in_place.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "linked_commits.hpp"

namespace squads::git {

namespace {

Descriptor open_presence(const Layout& layout) {
    return open_file(layout.own / "squads-editing", O_RDONLY | O_CREAT);
}

}  // namespace

bool is_being_edited(const Layout& layout) {
    return ::flock(open_presence(layout).get(), LOCK_EX | LOCK_NB) != 0;
}

void InPlace::announce(const Host& host) {
    if (presence_ || !state_) {
        return;
    }
    if (is_being_edited(*run_.settings.layout) && !std::exchange(has_warned_, true)) {
        host.warn(
            "another run is editing this checkout too, so `diff` and `undo` cannot tell their "
            "edits apart; --worktree keeps runs apart");
    }
    presence_ = open_presence(*run_.settings.layout);
    ::flock(presence_.get(), LOCK_SH);
}

// What the first state leaves out stays out, or an agent that rewrites .gitignore would seem to
// have made those files, and `undo` would delete them.
void InPlace::find_private_paths(const Repository& repository, WorkingTree& files) {
    const fs::path note = run_.opened.keep / "private";
    if (const std::optional<std::string> records = read_file_if_present(note)) {
        const Row paths = split_records(*records);
        private_paths_ = {paths.begin(), paths.end()};
        return;
    }
    files.private_paths = private_paths_ = files_to_copy(repository, run_.settings.copy);
    for (const Row& paths : {files.ignored(), files.snapshot().too_large}) {
        for (const std::string& path : paths) {
            private_paths_.insert(path.substr(0, path.find_last_not_of('/') + 1));
        }
    }
    replace_file(note, join_records({private_paths_.begin(), private_paths_.end()}));
}

void InPlace::add_state(const Repository& repository, const std::string& message) {
    const fs::path index = run_.opened.keep / "index";
    WorkingTree files = state_ ? WorkingTree(repository, repository.layout.top, index)
                               : WorkingTree::of_checkout(repository, index);
    if (!state_) {
        find_private_paths(repository, files);
        state_ = repository.find(run_.refs.checkout()).value_or(Commit{});
        is_kept_ = !state_->id.empty();
    }
    files.private_paths = private_paths_;
    const std::string tree = files.snapshot().tree;
    if (tree != state_->tree || !is_kept_) {
        const Commit next =
            tree == state_->tree ? *state_ : repository.keep(tree, state_->id, message);
        repository.set_ref(run_.refs.checkout(), next.id);
        state_ = next;
        is_kept_ = true;
    }
}

Commit InPlace::record(const Host& host, const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    // Git gives up when a file goes away under it, as other tasks' files may.
    constexpr int most_tries = 3;
    for (int tries = 1; run_.settings.layout; ++tries) {
        try {
            add_state({host, *run_.settings.layout},
                      editing_.empty() ? not_the_runs : run_.commit_message(turn));
            return *state_;
        } catch (const Error& error) {
            if (tries < most_tries) {
                continue;
            }
            if (!std::exchange(has_warned_, true)) {
                host.warn(
                    fmt::format("the checkout could not be saved, so `undo` may miss some of this "
                                "run's changes: {}",
                                error.what()));
            }
            break;
        }
    }
    return {};
}

// A run that has changed nothing leaves no ref behind.
void InPlace::leave(const Host& host, const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    editing_.erase(turn.task.name);
    if (editing_.empty()) {
        presence_.close();
    }
    if (editing_.empty() && is_kept_ && state_->parent.empty()) {
        Repository(host, *run_.settings.layout)
            .update_refs("delete " + run_.refs.checkout() + "\n");
        is_kept_ = false;
    }
}

Entered InPlace::enter(const Host& host, const Turn& turn) {
    Entered entered{run_.opened.workspace,
                    briefing_on_commits(run_, turn) + briefing_on(turn.placement.checks)};
    std::unique_lock lock(mutex_);
    const bool is_first = !first_trees_.contains(turn.task.name) && turn.attempt == 1;
    const bool must_look = turn.task.edits || !state_;
    lock.unlock();
    Commit state = must_look ? record(host, turn) : Commit{};
    bool soiled = false;
    const Subject before{entered.directory, state.tree, Reuse::Passes, "before",
                         [&] { soiled = true; }};
    entered.failure = run_.checks.guard(host, before);
    if (!entered.failure && is_first) {
        entered.remark = run_.checks.try_before(host, turn, before);
    }
    if (entered.failure || !turn.task.edits) {
        leave(host, turn);
        return entered;
    }
    state = soiled ? record(host, turn) : state;
    lock.lock();
    if (turn.task.name == turn.task.teammate) {
        first_trees_.erase(turn.task.name);  // Each turn of its own is new work.
    }
    first_trees_.emplace(turn.task.name, state.tree);
    editing_.insert(turn.task.name);
    announce(host);
    return entered;
}

void InPlace::snapshot(const Host& host, const Turn& turn) {
    record(host, turn);
}

Judgement InPlace::finish(const Host& host, const Turn& turn) {
    Row commands = turn.placement.checks;
    if (!turn.task.edits && (commands.empty() || turn.failed)) {
        return {};
    }
    const Commit state = record(host, turn);
    leave(host, turn);
    if (turn.failed) {
        return {};
    }
    std::unique_lock lock(mutex_);
    const std::string first = first_trees_[turn.task.name];
    lock.unlock();
    if (!turn.task.teammate.empty() && !first.empty() && first == state.tree) {
        commands = run_.checks.owed_for_no_change(turn);
    }
    Judgement judgement = run_.checks.judge(
        turn, commands,
        run_.checks.run(host, commands, {run_.opened.workspace, state.tree, Reuse::None, "check"}));
    if (first.empty() || state.tree.empty()) {
        return judgement;
    }
    const Repository repository(host, *run_.settings.layout);
    add_changes(*judgement.receipt, repository.changes(first, state.tree));
    if (!judgement.failure) {
        judgement.receipt->commit = first == state.tree ? std::nullopt : std::optional(state.id);
        commit_on_request(repository, run_, turn);
    }
    return judgement;
}

}  // namespace squads::git
