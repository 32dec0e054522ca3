#include <squads/support/locked_file.hpp>
#include <squads/ticket.hpp>

#include "found_run.hpp"

namespace squads::git {
namespace {

struct Proposal {
    Commit head;
    Commit begun_at;
};

Error tangled_with_uncommitted(const Row& files) {
    return invalid(
        "conflict",
        fmt::format("the run's work builds on changes that you had not committed{}, which a pull "
                    "request must not publish",
                    files.empty() ? "" : " (" + name_some(files) + ")"),
        "Land it in your checkout without --pr, and commit and push what you want there.");
}

// What the user had not committed is left out. What has been proposed before is kept as it is, so
// that the remote's branch only ever grows.
Proposal from_branch(const FoundRun& run, bool squash) {
    const RunChanges& changes = run.changes;
    const RunRefs& refs = changes.refs;
    const Commit base = run.repository.find(refs.base()).value();
    const std::optional<Commit> start =
        base.subject == uncommitted_subject ? run.repository.find(base.parent) : base;
    if (!start) {
        throw tangled_with_uncommitted({});
    }
    const auto last = std::ranges::find(
        changes.merged, changes.at(refs.proposed_up_to()).value_or(Commit{}).id, &Commit::id);
    const size_t done = last == changes.merged.end() ? 0 : last - changes.merged.begin() + 1;
    const Commit onto = done == 0 ? *start : changes.at(refs.proposed()).value();
    if (done == changes.merged.size()) {
        return {onto, *start};
    }
    const std::optional<Commit> head = replay_from(run, done, onto, squash);
    if (!head) {
        const Commit& from = done == 0 ? base : changes.merged[done - 1];
        throw tangled_with_uncommitted(
            run.repository.merge_trees(from.tree, onto.tree, changes.merged.back().tree).conflicts);
    }
    run.repository.update_refs(fmt::format("update {} {}\nupdate {} {}\n", refs.proposed(),
                                           head->id, refs.proposed_up_to(),
                                           changes.merged.back().id));
    return {*head, *start};
}

// Edits made in the checkout itself become one commit on HEAD, which stays where it is.
Proposal from_checkout(const FoundRun& run, const Commit& head) {
    const RunChanges& changes = run.changes;
    if (const std::optional<Commit> earlier = changes.at(changes.refs.proposed())) {
        return {*earlier, run.repository.find(earlier->parent).value()};
    }
    std::vector<Step> steps = changes.undone;
    steps.insert(steps.end(), changes.in_place.begin(), changes.in_place.end());
    std::string tree = head.tree;
    for (const Step& step : steps) {
        const Merge merge = run.repository.merge_trees(step.from, tree, step.to);
        if (!merge.conflicts.empty() || head.id.empty()) {
            throw tangled_with_uncommitted(merge.conflicts);
        }
        tree = merge.tree;
    }
    if (tree == head.tree) {
        return {head, head};
    }
    const Commit commit = run.repository.commit(
        tree, head.id, fmt::format("{}\n\nRun: {}\n", run.subject(), run.report.id));
    run.repository.set_ref(changes.refs.proposed(), commit.id);
    return {commit, head};
}

Proposal proposal_of(FoundRun& run, bool squash) {
    const Checkout turn(run.repository);
    run.changes = RunChanges(run.repository, run.report.id);
    if (!run.changes.merged.empty()) {
        return from_branch(run, squash);
    }
    if (run.unfinished() > 0) {
        throw invalid("nothing_to_land", "no work of this run has been accepted",
                      "Go on with it: squads resume " + run.report.id);
    }
    return from_checkout(run, turn.head());
}

std::string branch_begun_on(const FoundRun& run) {
    if (run.changes.merged.empty()) {
        return run.repository.branch();
    }
    constexpr std::string_view heads = "refs/heads/";
    for (const std::string& ref : run.repository.refs_under(std::string(heads))) {
        if (std::string name = ref.substr(heads.size());
            run.changes.at(run.changes.refs.begun_on(name))) {
            return name;
        }
    }
    return {};
}

}  // namespace

Reply propose(const Host& host, const EditsRequest& request) {
    FoundRun run(host, request.run);
    run.require_stopped();
    const std::string branch =
        request.branch.empty() ? run.changes.refs.branch_name() : request.branch;
    if (!run.repository.git.ask({"check-ref-format", "refs/heads/" + branch})) {
        throw invalid("usage", fmt::format("git cannot name a branch '{}'", branch));
    }
    const Proposal proposal = proposal_of(run, request.squash);
    if (proposal.head.tree == proposal.begun_at.tree) {
        const char* cause =
            "the run has no edits that your commits lack, so there is nothing for a pull request";
        if (request.automatic) {
            return {.view = {view::text(cause)}};
        }
        throw invalid("nothing_to_land", cause);
    }
    warn_of_gaps(host, run);
    Reply reply = host.call(
        "tracker.publish", Publication{run.report.id, run.repository.layout.top, proposal.head.id,
                                       proposal.begun_at.id, branch_begun_on(run), branch,
                                       request.base, request.title, request.ticket, request.draft});
    if (reply.data.value("pushed", false) && !run.changes.merged.empty()) {
        const Descriptor lock = lock_folder(run.repository.layout.own);
        run.repository.set_ref(run.changes.refs.published(), run.changes.merged.back().id);
    }
    return reply;
}

}  // namespace squads::git
