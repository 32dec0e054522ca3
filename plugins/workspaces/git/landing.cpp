#include <ranges>
#include <squads/support/format.hpp>
#include <squads/support/tally.hpp>

#include "changes.hpp"
#include "checkout.hpp"
#include "commands.hpp"

namespace squads::git {
namespace {

// It is the checkout that the run started from that is meant, for as long as that is there.
struct FoundRun {
    FoundRun(const Host& host, const std::string& reference)
        : report(find_run(host, reference)),
          repository(host, layout_for(host)),
          changes(repository, report.id) {
        require_record();
    }

    Layout layout_for(const Host& host) const {
        const fs::path& folder =
            is_folder(report.workspace) ? report.workspace : host.places().workspace;
        const std::optional<Layout> layout = find_layout(host, folder);
        if (!layout) {
            throw invalid(
                "no_repository",
                fmt::format("{} is no git repository, so the run's edits were not recorded",
                            folder.string()));
        }
        return *layout;
    }

    // With --land, the runner itself is the caller.
    void require_stopped() const {
        const bool is_answering =
            std::ranges::count(report.results, TaskStatus::Running, &TaskReport::status) > 0;
        if (report.status == RunStatus::Running && (unfinished() > 0 || is_answering)) {
            throw invalid("already_running", fmt::format("the run {} is still running", report.id),
                          fmt::format("Wait for it, or stop it: squads cancel {}", report.id));
        }
    }

    void require_record() const {
        const auto last = std::find_if(
            report.results.rbegin(), report.results.rend(),
            [](const TaskReport& task) { return task.receipt && task.receipt->commit; });
        if (last != report.results.rend() && changes.merged.empty() &&
            !(report.team && changes.base) && !changes.at(changes.refs.checkout())) {
            throw invalid(
                "no_record",
                fmt::format(
                    "the run's edits are no longer on record: `squads gc` or you have deleted {}",
                    changes.base ? changes.refs.branch_name() : "its refs"),
                fmt::format("Until git prunes it, `git show {}` has the work of '{}'.",
                            last->receipt->commit->substr(0, 12), last->task));
        }
    }

    // The ref says only what was once landed: the user may since have switched, reset or merged.
    void find_landed(const Checkout& checkout, bool trust_ref) {
        if (changes.landed > 0 && checkout.has(changes.landed_commit().tree, changes.base->tree)) {
            changes.landed = 0;
        } else if (!trust_ref && changes.landed < changes.merged.size() &&
                   checkout.has(changes.base->tree, changes.merged.back().tree)) {
            changes.landed = changes.merged.size();
        }
    }

    size_t unfinished() const {
        return static_cast<size_t>(
            std::ranges::count_if(report.results, [](const TaskReport& task) {
                return task.status != TaskStatus::Completed && counts(task);
            }));
    }

    RunReport report;
    Repository repository;
    RunChanges changes;
};

std::vector<Step> steps_of_task(const FoundRun& run, const std::string& name) {
    const auto task = std::ranges::find(run.report.results, name, &TaskReport::task);
    if (task == run.report.results.end()) {
        Row names;
        std::ranges::transform(run.report.results, std::back_inserter(names), &TaskReport::task);
        throw invalid("unknown_task", fmt::format("the run has no task '{}'", name),
                      suggest(name, names));
    }
    const RunChanges& changes = run.changes;
    std::vector<Step> steps;
    const std::vector<Commit> states = run.repository.list("", changes.refs.checkout());
    for (const std::vector<Commit>& commits : {changes.merged, {states.rbegin(), states.rend()}}) {
        for (const Commit& commit : commits) {
            if (commit.subject.starts_with(name + ": ") ||
                (task->receipt && task->receipt->commit == commit.id)) {
                steps.push_back({commit.parent, commit.id});
            }
        }
    }
    if (const std::string ref = changes.refs.work(name);
        std::ranges::count(changes.unmerged, ref) > 0) {
        steps.push_back({changes.at(ref)->parent, changes.at(ref)->id});
    }
    return steps;
}

void plan_or_refuse(Checkout& checkout, const Step& step, const std::string& hint) {
    if (const Row conflicts = checkout.plan_change(step.from, step.to); !conflicts.empty()) {
        throw invalid("conflict",
                      "nothing was changed, as you have since edited the same lines of " +
                          name_some(conflicts),
                      hint);
    }
}

// The commit that makes a step on top of another. Nothing if it conflicts there.
std::optional<Commit> replay(const Repository& repository, const Commit& onto, const Step& step,
                             const std::function<std::string()>& message) {
    const Merge merge = repository.merge_trees(step.from, onto.tree, step.to);
    if (!merge.conflicts.empty()) {
        return std::nullopt;
    }
    return merge.tree == onto.tree ? onto : repository.commit(merge.tree, onto.id, message());
}

std::string squashed_message(const FoundRun& run, std::span<const Commit> commits) {
    const std::string trailers =
        run.repository.git.run({"log", "--reverse", "--format=%(trailers:only)", commits.back().id,
                                "^" + commits.front().parent});
    Row lines;
    for (const std::string_view line : split(trailers, '\n')) {
        if (!line.empty() && std::ranges::count(lines, line) == 0) {
            lines.emplace_back(line);
        }
    }
    const std::string_view task = first_line(trim(run.report.task));
    return fmt::format("{}\n\n{}\n",
                       task.empty() ? run.report.target : clip(printable_line(task), 72),
                       fmt::join(lines, "\n"));
}

// Nothing if the changes cannot be told apart from those that the user has not committed.
std::optional<Commit> landed_head(const FoundRun& run, const Commit& head, bool squash) {
    const Repository& repository = run.repository;
    const auto commits = std::span(run.changes.merged).subspan(run.changes.landed);
    const Commit& from = run.changes.landed_commit();
    if (!squash && head.id == from.id) {
        return commits.back();
    }
    std::optional<Commit> whole = replay(repository, head, {from.tree, commits.back().tree},
                                         [&] { return squashed_message(run, commits); });
    if (squash || !whole || whole->id == head.id) {
        return whole;
    }
    std::optional<Commit> last = head;
    std::string before = from.tree;
    for (auto commit = commits.begin(); commit != commits.end() && last; ++commit) {
        last = replay(repository, *last, {std::exchange(before, commit->tree), commit->tree}, [&] {
            return repository.git.run({"log", "-1", "--format=%B", commit->id}) + "\n";
        });
    }
    return last ? last : whole;
}

// Commits that nobody else can have are taken off the branch. Others are reverted.
std::optional<Commit> undone_head(const FoundRun& run, const Commit& head) {
    const RunChanges& changes = run.changes;
    std::optional<Commit> before = changes.at(changes.refs.head_before());
    if (before && head.id == before->id) {
        return head;
    }
    if (before && changes.at(changes.refs.head_after()).value_or(Commit{}).id == head.id &&
        run.repository.git.run({"rev-list", "--count", head.id, "^" + before->id}) ==
            run.repository.git.run({"rev-list", "--count", head.id, "^" + before->id, "--not",
                                    "--remotes", "--tags"})) {
        return before;
    }
    return replay(run.repository, head, {changes.landed_commit().tree, changes.base->tree},
                  [&] { return fmt::format("Undo the run {}\n", run.report.id); });
}

// Where HEAD was before all of the run's landings, if nothing else has been committed between them.
std::string note_heads(const RunChanges& changes, const Commit& head, const Commit& next) {
    const RunRefs& refs = changes.refs;
    const bool follows_on = changes.at(refs.head_after()).value_or(Commit{}).id == head.id;
    return fmt::format("update {} {}\n", refs.head_after(), next.id) +
           (changes.landed == 0 && !head.id.empty()
                ? fmt::format("update {} {}\n", refs.head_before(), head.id)
            : follows_on ? ""
                         : fmt::format("delete {}\n", refs.head_before()));
}

void warn_of_gaps(const Host& host, const FoundRun& run) {
    if (run.unfinished() > 0) {
        host.warn(fmt::format("{} did not complete, so this is only a part of the run's work",
                              format_count(run.unfinished(), "task")));
    }
    Row unchecked;
    for (const TaskReport& task : run.report.results) {
        if (task.error_code == name_of(FailureKind::Review)) {
            host.warn(fmt::format("'{}' has not approved this work: {}", task.task,
                                  task.error.value_or("")));
        }
        if (task.receipt && task.receipt->commit &&
            task.receipt->result == CheckResult::Unchecked) {
            unchecked.push_back(task.task);
        }
    }
    if (!unchecked.empty()) {
        host.warn("no check was run on the work of " + name_some(unchecked));
    }
}

std::string describe_landing(const FoundRun& run, const Row& files, const std::string& branch,
                             const Commit& before, const std::optional<Commit>& after) {
    const RunChanges& changes = run.changes;
    if (files.empty() && (!after || after->id == before.id)) {
        return "The run's edits are already in your checkout.";
    }
    const std::string text =
        fmt::format("Landed the changes to {} in {}", format_count(files.size(), "file"),
                    run.repository.layout.top.string());
    if (!after || after->id == before.id) {
        return text + (changes.landed < changes.merged.size() && !after
                           ? ". They are not committed, as they build on changes that you have not "
                             "committed."
                           : ".");
    }
    return fmt::format(
        "{}, as {} on {} ending in {}.{}", text,
        format_count(run.repository.list(before.id, after->id).size(), "commit"),
        branch.empty() ? "the detached HEAD" : branch, after->id.substr(0, 7),
        changes.base->parent == before.id && changes.base->id != before.id
            ? " They were checked together with your uncommitted changes, which they may need."
            : "");
}

}  // namespace

RunReport find_run(const Host& host, const std::string& reference) {
    if (trim(reference).empty()) {
        throw invalid("usage", "the run's id is empty",
                      "Give an id, the beginning of one, or `last`.");
    }
    return host.get<RunReport>("runs.find", {{"run", reference}});
}

Reply diff(const Host& host, const EditsRequest& request) {
    const FoundRun run(host, request.run);
    const RunChanges& changes = run.changes;
    std::vector<Step> steps = changes.undone;
    steps.insert(steps.end(), changes.in_place.begin(), changes.in_place.end());
    if (!changes.merged.empty()) {
        steps.push_back({changes.base->id, changes.merged.back().id});
    }
    std::string patch;
    std::set<std::string> files;
    for (const Step& step : request.task.empty() ? steps : steps_of_task(run, request.task)) {
        patch +=
            run.repository.git.bytes({"diff-tree", "-r", "-M", "--no-color",
                                      request.stat ? "--stat" : "--patch", step.from, step.to});
        for (const Change& change : run.repository.changes(step.from, step.to)) {
            files.insert(change.path);
        }
    }
    if (!changes.unmerged.empty() && request.task.empty() && run.unfinished() > 0) {
        host.warn(fmt::format(
            "work that has not been accepted is left out; see it with `squads diff {} TASK`",
            run.report.id));
    }
    return {.data = {{"id", run.report.id}, {"files", files}, {"diff", patch}},
            .view = {patch.empty() ? view::note("There are no changes.") : view::document(patch)}};
}

Reply land(const Host& host, const EditsRequest& request) {
    FoundRun run(host, request.run);
    run.require_stopped();
    Checkout checkout(run.repository);
    // A landing that was cut short has its files there, and its commits still to make.
    run.find_landed(checkout, true);
    const RunChanges& changes = run.changes;
    const RunRefs& refs = changes.refs;
    const std::string branch = run.repository.branch();
    if (request.automatic && !changes.merged.empty() && !changes.at(refs.begun_on(branch))) {
        throw invalid("switched",
                      "nothing was landed, as you have switched branches since the run began");
    }
    const bool has_commits = changes.landed < changes.merged.size();
    Json data{{"id", refs.id}, {"landed", false}, {"commit", nullptr}, {"files", Json::array()}};
    if (!has_commits && changes.undone.empty()) {
        const bool present = changes.landed > 0 || !changes.in_place.empty();
        if (!present && run.unfinished() > 0) {
            throw invalid("nothing_to_land", "no work of this run has been accepted",
                          fmt::format("Go on with it: squads resume {}", refs.id));
        }
        return {.data = data,
                .view = {view::text(present ? "The run's edits are already in your checkout."
                                            : "The run has no edits to land.")}};
    }
    const std::string hint = fmt::format(
        "Put those edits aside and land again{}.",
        has_commits
            ? fmt::format(", or commit them and resolve the conflict with `git cherry-pick {}..{}`",
                          changes.landed_commit().id.substr(0, 12), refs.branch_name())
            : "");
    std::string updates = changes.undone.empty() ? "" : fmt::format("delete {}\n", refs.undone());
    for (const Step& step : changes.undone) {
        plan_or_refuse(checkout, step, hint);
    }
    std::optional<Commit> head;
    if (has_commits) {
        plan_or_refuse(checkout, {changes.landed_commit().tree, changes.merged.back().tree}, hint);
        head = landed_head(run, checkout.head(), request.squash);
        head = head && !head->id.empty() && checkout.plan_head(*head) ? head : std::nullopt;
        updates += fmt::format("update {} {}\n", refs.landed(), changes.merged.back().id);
        updates += head && head->id != checkout.head().id
                       ? note_heads(changes, checkout.head(), *head)
                       : "";
    }
    const Row files = checkout.apply(refs.files_before(), updates);
    data.update({{"landed", true}, {"commit", head ? Json(head->id) : Json()}, {"files", files}});
    warn_of_gaps(host, run);
    if (has_commits && checkout.files_planned() != changes.merged.back().tree &&
        std::ranges::any_of(
            run.repository.changes(changes.merged.back().tree, checkout.files_planned()),
            [](const Change& change) {
                return change.path.find(".agents/memory/") == std::string::npos;
            })) {
        host.warn(
            "your checkout has changed since the run began, and no check has run on the two "
            "together");
    }
    return {.data = data,
            .view = {view::text(describe_landing(run, files, branch, checkout.head(), head)),
                     view::note("Take them back: squads undo " + refs.id)}};
}

Reply undo(const Host& host, const EditsRequest& request) {
    FoundRun run(host, request.run);
    run.require_stopped();
    Checkout checkout(run.repository);
    // An undo that was cut short has its files out, and its commits still there.
    if (checkout.head().id !=
        run.changes.at(run.changes.refs.head_after()).value_or(Commit{.id = "none"}).id) {
        run.find_landed(checkout, false);
    }
    const RunChanges& changes = run.changes;
    const RunRefs& refs = changes.refs;
    if (changes.landed == 0 && changes.in_place.empty()) {
        return {.data = {{"id", refs.id}, {"undone", false}, {"files", Json::array()}},
                .view = {view::text(
                    changes.all.empty()
                        ? "No edits of this run are on record, so there is nothing to undo."
                        : "None of this run's edits are in your checkout, so there is nothing to "
                          "undo.")}};
    }
    const std::string hint = fmt::format(
        "Put those edits aside and undo again, or take the run's out by hand: `squads diff {}` "
        "shows them.",
        refs.id);
    std::string updates;
    std::optional<Commit> head;
    if (changes.landed > 0) {
        plan_or_refuse(checkout, {changes.landed_commit().tree, changes.base->tree}, hint);
        head = undone_head(run, checkout.head());
        head = head && head->id != checkout.head().id && checkout.plan_head(*head) ? head
                                                                                   : std::nullopt;
        updates = fmt::format("delete {}\ndelete {}\ndelete {}\n", refs.landed(),
                              refs.head_before(), refs.head_after());
    }
    for (const Step& step : changes.in_place | std::views::reverse) {
        plan_or_refuse(checkout, {step.to, step.from}, hint);
    }
    if (!changes.in_place.empty()) {
        updates += fmt::format("update {} {}\n", refs.undone(), changes.at(refs.checkout())->id);
    }
    if (!changes.in_place.empty() && run.report.status == RunStatus::Interrupted) {
        host.warn(
            "the run was interrupted, so whatever it changed after its last snapshot is kept as "
            "yours");
    }
    const Row files = checkout.apply(refs.files_before(), updates);
    return {.data = {{"id", refs.id}, {"undone", true}, {"files", files}},
            .view = {view::text(fmt::format("Undid the changes to {}{}{}.",
                                            format_count(files.size(), "file"),
                                            files.empty() ? "" : ": " + name_some(files),
                                            !head ? ""
                                            : head->parent == checkout.head().id
                                                ? ", with a new commit"
                                                : ", and took their commits off the branch")),
                     view::note("Put them back: squads land " + refs.id)}};
}

}  // namespace squads::git
