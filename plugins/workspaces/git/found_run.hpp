// A run that the user has named, and how its commits are put on top of another.
#pragma once

#include <squads/support/tally.hpp>

#include "changes.hpp"
#include "checkout.hpp"
#include "commands.hpp"

namespace squads::git {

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

    // For one commit of all its work.
    std::string subject() const {
        const std::string_view task = first_line(trim(report.task));
        return task.empty() ? report.target : clip(printable_line(task), 72);
    }

    RunReport report;
    Repository repository;
    RunChanges changes;
};

// The commit that makes a step on top of another. Nothing if it conflicts there.
std::optional<Commit> replay(const Repository& repository, const Commit& onto, const Step& step,
                             const std::function<std::string()>& message);

// The same for the branch's commits from a position on. Nothing if they cannot be told apart from
// changes that the user has not committed.
std::optional<Commit> replay_from(const FoundRun& run, size_t first, const Commit& head,
                                  bool squash);

void warn_of_gaps(const Host& host, const FoundRun& run);

}  // namespace squads::git
