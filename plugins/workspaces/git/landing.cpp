#include <ranges>
#include <squads/support/format.hpp>

#include "found_run.hpp"

namespace squads::git {
namespace {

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
        head = replay_from(run, changes.landed, checkout.head(), request.squash);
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
