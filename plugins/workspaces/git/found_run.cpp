#include "found_run.hpp"

#include <squads/support/format.hpp>

namespace squads::git {
namespace {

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
    return fmt::format("{}\n\n{}\n", run.subject(), fmt::join(lines, "\n"));
}

}  // namespace

std::optional<Commit> replay(const Repository& repository, const Commit& onto, const Step& step,
                             const std::function<std::string()>& message) {
    const Merge merge = repository.merge_trees(step.from, onto.tree, step.to);
    if (!merge.conflicts.empty()) {
        return std::nullopt;
    }
    return merge.tree == onto.tree ? onto : repository.commit(merge.tree, onto.id, message());
}

std::optional<Commit> replay_from(const FoundRun& run, size_t first, const Commit& head,
                                  bool squash) {
    const Repository& repository = run.repository;
    const auto commits = std::span(run.changes.merged).subspan(first);
    const Commit& from = first == 0 ? run.changes.base.value() : run.changes.merged[first - 1];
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

}  // namespace squads::git
