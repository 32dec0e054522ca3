#include "arrange.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/support/config.hpp>

namespace squads::git {
namespace {

using Tasks = std::vector<WorkTask>;

bool is_editing_agent(const WorkTask& task) {
    return task.edits && !task.scripted;
}

// They cannot exactly when one chain of dependencies has them all.
bool can_edit_at_once(const Tasks& tasks) {
    std::map<std::string_view, ptrdiff_t> longest;
    ptrdiff_t most = 0;
    for (const WorkTask& task : tasks) {
        ptrdiff_t chain = 0;
        for (const std::string& dependency : task.depends_on) {
            chain = std::max(chain, longest[dependency]);
        }
        most = std::max(most, longest[task.name] = chain + (is_editing_agent(task) ? 1 : 0));
    }
    return most < std::ranges::count_if(tasks, is_editing_agent);
}

// What an agent leaves in the checkout is not on the branch, from which worktrees start.
void refuse_unseen_work(const Tasks& tasks, const Arrangement& arrangement) {
    std::map<std::string_view, std::string_view> editors;
    for (const WorkTask& task : tasks) {
        std::string_view& editor = editors[task.name];
        for (const std::string& dependency : task.depends_on) {
            editor = editor.empty() ? editors[dependency] : editor;
        }
        const auto placed = arrangement.placements.find(task.name);
        if (placed == arrangement.placements.end() || placed->second.kind != worktree_kind) {
            editor = is_editing_agent(task) ? task.name : editor;
        } else if (!editor.empty()) {
            throw invalid("bad_value",
                          fmt::format("'{}' works in a worktree, and would not see what '{}' "
                                      "changes in your checkout",
                                      task.name, editor),
                          "Give both the same `workspace`.");
        }
    }
}

Row checks_of(const WorkTask& task, bool isolated, const std::string& projects) {
    Row checks;
    if (!task.check.empty() && task.check != no_check && task.check != project_check) {
        checks.push_back(task.check);
    }
    const bool merges = isolated && task.edits && task.check != no_check;
    if (!projects.empty() && task.check != projects && (merges || task.check == project_check)) {
        checks.push_back(projects);
    }
    return checks;
}

bool wants_clean(const ArrangeRequest& request) {
    return request.kind == clean_worktree_kind ||
           std::ranges::count(request.tasks, clean_worktree_kind, &WorkTask::workspace) > 0;
}

bool chooses_worktrees(const Host& host, const ArrangeRequest& request, const Config& config,
                       bool in_repository) {
    const std::string& kind = request.kind.empty() ? config.workspace : request.kind;
    const bool asked = request.kind == worktree_kind || wants_clean(request) ||
                       std::ranges::count(request.tasks, worktree_kind, &WorkTask::workspace) > 0;
    if (asked && !in_repository) {
        throw invalid("no_repository",
                      fmt::format("worktrees need a git repository, and {} is not in one{}",
                                  request.workspace.string(),
                                  find_program("git") ? "" : " (git is not installed)"),
                      "Make one with `git init`.");
    }
    const bool at_once = kind.empty() && request.parallel != 1 && can_edit_at_once(request.tasks);
    if (at_once && !in_repository) {
        host.warn("agents will edit the same files at once, as this is no git repository");
    }
    return in_repository &&
           (asked || at_once || kind == worktree_kind || (kind.empty() && request.open));
}

}  // namespace

Arrangement arrange(const Host& host, const ArrangeRequest& request) {
    Places places = host.places();
    places.project = request.project;
    const Config config = load_config(places);
    Settings settings{find_layout(host, request.workspace), request.check_command, false,
                      config.check_timeout_ms};
    const bool worktrees = chooses_worktrees(host, request, config, settings.layout.has_value());
    Arrangement arrangement;
    for (const WorkTask& task : request.tasks) {
        const bool isolated = worktrees && task.workspace != shared_workspace;
        Placement placement{isolated ? worktree_kind : shared_workspace,
                            checks_of(task, isolated, request.check_command)};
        settings.guarded |= !request.fix_check && task.check != request.check_command &&
                            std::ranges::count(placement.checks, request.check_command) > 0;
        if (!task.rivals.empty() && placement.checks.empty()) {
            throw invalid("no_check", "a race is decided by a check, and this project has none",
                          "Name one with --check, or with `squads config set check`.");
        }
        arrangement.placements[task.name] = std::move(placement);
    }
    if (request.check_command.empty() &&
        std::ranges::count(request.tasks, project_check, &WorkTask::check) > 0) {
        host.warn(
            "this project has no check command, so the work will be unchecked; name one with "
            "`squads config set check`");
    }
    settings.guarded |=
        request.open && worktrees && !request.fix_check && !request.check_command.empty();
    if (!settings.guarded) {
        for (const WorkTask& task : request.tasks) {
            const Placement& placement = arrangement.placements[task.name];
            if (placement.kind != worktree_kind && placement.checks.empty() &&
                !(task.edits && settings.layout)) {
                arrangement.placements.erase(task.name);
            }
        }
    }
    if (worktrees) {
        refuse_unseen_work(request.tasks, arrangement);
        require_settled(host, *settings.layout);
        if (Repository(host, *settings.layout).find("refs/heads/squads")) {
            throw invalid(
                "git",
                "a run's branch is named squads/ID, which git refuses beside your branch 'squads'",
                "Rename yours with `git branch -m squads NAME`, or give --no-worktree.");
        }
    }
    if (worktrees || (request.open && settings.layout)) {
        settings.setup = trusted_setup_command(config, places);
    }
    settings.copy = config.copy;
    settings.open = request.open;
    settings.clean = wants_clean(request);
    arrangement.settings = settings;
    return arrangement;
}

std::set<std::string> files_to_copy(const Repository& repository, const Row& patterns) {
    Row arguments{"ls-files", "-z", "--others", "--"};
    for (const std::string& pattern : patterns) {
        arguments.push_back(":(glob)" +
                            (repository.layout.prefix / pattern).lexically_normal().string());
    }
    Row files = patterns.empty() ? Row() : split_records(repository.git.bytes(arguments));
    std::erase_if(files, [](const std::string& path) { return path.ends_with('/'); });
    return {files.begin(), files.end()};
}

}  // namespace squads::git
