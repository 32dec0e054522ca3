#include <squads/support/format.hpp>

#include <squads/plan.hpp>

#include "changes.hpp"
#include "commands.hpp"
#include "pool.hpp"

namespace squads::git {
namespace {

struct Item {
    std::string kind;  // worktree or run.
    std::string name;
    std::string reason;
    SQUADS_FIELDS(kind, name, reason)
};

class Collector {
public:
    Collector(const Repository& repository, const GcRequest& request)
        : repository_(repository), request_(request) {
        for (const std::string& run : request.discard) {
            const bool has_refs =
                is_plain_name(run) && !repository.refs_under(RunRefs{run}.folder()).empty();
            if (const std::string id = has_refs ? run : find_run(repository.host, run).id;
                status_of(id) != RunStatus::Running) {
                discarded_.insert(id);
            }
        }
    }

    std::vector<Item> removed;
    std::vector<Item> kept;

    void collect_worktrees() {
        const size_t busy = Pool(repository_).for_each([this](Slot& slot) { collect(slot); });
        if (busy > 0) {
            kept.push_back({"worktree", format_count(busy, "worktree"), "in use"});
        }
    }

    void collect_runs() {
        std::set<std::string> ids;
        for (const std::string& ref : repository_.refs_under(std::string(private_refs))) {
            ids.emplace(split(ref, '/').at(2));
        }
        for (const std::string& id : ids) {
            const RunChanges changes(repository_, id);
            if (std::string reason = reason_to_keep(changes); !reason.empty()) {
                kept.push_back({"run", id, std::move(reason)});
                continue;
            }
            std::string lines;
            for (const auto& [ref, commit] : changes.all) {
                lines += fmt::format("delete {} {}\n", ref, commit.id);
            }
            if (!request_.dry_run) {
                repository_.update_refs(lines);
            }
            removed.push_back(
                {"run", id,
                 discarded_.contains(id) ? "discarded" : "all its edits are in a commit of yours"});
        }
    }

private:
    void collect(Slot& slot) {
        const std::string name = slot.lease.folder.empty() ? slot.home() : slot.lease.folder;
        const bool unwanted = discarded_.contains(slot.lease.run);
        const bool has_work =
            slot.lease.state == SlotState::Editing || slot.lease.state == SlotState::Left;
        try {
            const bool saved = !request_.dry_run && !unwanted && slot.save(repository_);
            if (!slot.lease.unsaved.empty() && !unwanted && is_folder(slot.lease.folder)) {
                kept.push_back(
                    {"worktree", name,
                     "it has changes that no ref can hold, in " + name_some(slot.lease.unsaved)});
                return;
            }
            removed.push_back({"worktree", name,
                               unwanted ? "discarded"
                               : has_work || saved
                                   ? "its work is saved under " + RunRefs{slot.lease.run}.folder()
                                   : "not in use"});
            if (!request_.dry_run) {
                slot.remove(repository_);
                fs::remove_all(slot.home());
            }
        } catch (const Error& error) {
            kept.push_back(
                {"worktree", name, fmt::format("it could not be saved: {}", error.what())});
        }
    }

    bool is_committed(const Step& step) const {
        const std::optional<Commit> head = repository_.find("HEAD");
        const Merge merge =
            head ? repository_.merge_trees(step.from, head->tree, step.to) : Merge{};
        return head && merge.conflicts.empty() && merge.tree == head->tree;
    }

    // Later commits may have changed the same lines again.
    bool is_in_history(const RunChanges& changes) const {
        const std::optional<Commit> landed = changes.at(changes.refs.head_after());
        return repository_.git.ask({"merge-base", "--is-ancestor",
                                    landed && changes.landed == changes.merged.size()
                                        ? landed->id
                                        : changes.merged.back().id,
                                    "HEAD"}) ||
               is_committed({changes.base->tree, changes.merged.back().tree});
    }

    std::optional<RunStatus> status_of(const std::string& id) const {
        try {
            return repository_.host.get<RunReport>("journal.run", {{"id", id}}).status;
        } catch (const Error& error) {
            if (error.problem().code != "unknown_run") {
                throw;
            }
            return std::nullopt;
        }
    }

    std::string reason_to_keep(const RunChanges& changes) const {
        const std::string& id = changes.refs.id;
        const std::optional<RunStatus> status = status_of(id);
        if (status == RunStatus::Running) {
            return "it is running";
        }
        if (changes.at(changes.refs.branch()) &&
            !repository_.git
                 .run({"for-each-ref", "--format=%(worktreepath)", changes.refs.branch()})
                 .empty()) {
            return "its branch is checked out";
        }
        if (discarded_.contains(id)) {
            return {};
        }
        if (changes.base ? !changes.merged.empty() && !is_in_history(changes)
                         : changes.at(changes.refs.branch()).has_value()) {
            return changes.landed > 0 ? "its edits are landed, but not in a commit of this branch"
                                      : "its branch has not been landed";
        }
        if (status == RunStatus::Completed
                ? !std::ranges::all_of(changes.unmerged,
                                       [](const std::string& ref) { return is_racer(ref); })
                : !changes.unmerged.empty()) {
            return "it has work that was never accepted: " + name_some(changes.unmerged);
        }
        if (!changes.undone.empty()) {
            return "its edits were undone, and are nowhere else";
        }
        if (!std::ranges::all_of(changes.in_place,
                                 [this](const Step& step) { return is_committed(step); })) {
            return "its edits are not in a commit of this branch, and can be undone";
        }
        return changes.merged.empty() ||
                       status.value_or(RunStatus::Completed) == RunStatus::Completed
                   ? ""
                   : "it can be resumed";
    }

    const Repository& repository_;
    const GcRequest& request_;
    std::set<std::string> discarded_;
};

void add_items(View& shown, const char* heading, const std::vector<Item>& items) {
    std::string lines;
    for (const Item& item : items) {
        lines += fmt::format("  {}{}: {}\n", item.kind == "run" ? "the refs of " : "",
                             printable_line(item.name), item.reason);
    }
    if (!items.empty()) {
        shown.insert(shown.end(), {view::heading(heading), view::text(lines)});
    }
}

}  // namespace

Reply gc(const Host& host, const GcRequest& request) {
    const std::optional<Layout> layout = find_layout(host, host.places().workspace);
    if (!layout) {
        throw invalid(
            "no_repository",
            fmt::format("{} is no git repository, so it has no worktrees or refs to remove",
                        host.places().workspace.string()));
    }
    const Repository repository(host, *layout);
    Collector collector(repository, request);
    collector.collect_worktrees();
    collector.collect_runs();
    Reply reply{.data = {{"removed", collector.removed}, {"kept", collector.kept}}};
    add_items(reply.view, request.dry_run ? "Would remove" : "Removed", collector.removed);
    add_items(reply.view, "Kept", collector.kept);
    if (reply.view.empty() || !collector.kept.empty()) {
        reply.view.push_back(
            reply.view.empty()
                ? view::text("There is nothing to remove.")
                : view::note("To give up a run's edits for good: squads gc --discard RUN"));
    }
    return reply;
}

}  // namespace squads::git
