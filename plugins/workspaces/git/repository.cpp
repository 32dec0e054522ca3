#include "repository.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <span>

namespace squads::git {
namespace {

// Git runs unconfined among files that agents wrote, so it must run nothing of theirs.
Git careful_git(const Host& host, const Layout& layout) {
    constexpr std::int64_t hour_ms = 3'600'000;
    return Git(host, layout.top)
        .within(hour_ms)
        .with("GIT_DIR", layout.own)
        .with("GIT_WORK_TREE", layout.top)
        .setting("core.hooksPath=/dev/null")
        .setting("core.fsmonitor=false")
        .setting("submodule.recurse=false")
        .setting("core.fsync=loose-object,reference")
        .setting("core.fsyncMethod=batch");
}

Git as_squads(const Git& git) {
    return git.with("GIT_AUTHOR_NAME", "squads")
        .with("GIT_AUTHOR_EMAIL", "squads@localhost")
        .with("GIT_COMMITTER_NAME", "squads")
        .with("GIT_COMMITTER_EMAIL", "squads@localhost");
}

Row commit_arguments(const std::string& tree, const std::string& parent) {
    return parent.empty() ? Row{"commit-tree", tree} : Row{"commit-tree", tree, "-p", parent};
}

std::vector<Commit> read_commits(const Git& git, const Row& selection) {
    Row arguments{"rev-list", "--first-parent", "--ignore-missing", "--no-commit-header",
                  "--format=%H%x00%T%x00%P%x00%s"};
    arguments.insert(arguments.end(), selection.begin(), selection.end());
    arguments.emplace_back("--");
    std::vector<Commit> commits;
    const std::string lines = git.run(arguments);
    for (const std::string_view line : split(lines, '\n')) {
        if (Row fields = split_records(line); !fields.empty()) {
            fields.resize(4);
            commits.push_back(
                {fields[0], fields[1], fields[2].substr(0, fields[2].find(' ')), fields[3]});
        }
    }
    return commits;
}

}  // namespace

Row split_records(std::string_view bytes) {
    Row records;
    while (!bytes.empty()) {
        records.emplace_back(bytes.substr(0, bytes.find('\0')));
        bytes.remove_prefix(std::min(records.back().size() + 1, bytes.size()));
    }
    return records;
}

std::string join_records(const Row& records) {
    std::string bytes;
    for (const std::string& record : records) {
        bytes += record + '\0';
    }
    return bytes;
}

std::string name_some(const Row& paths) {
    constexpr size_t most = 20;
    return fmt::format("{}{}",
                       fmt::join(std::span(paths).first(std::min(paths.size(), most)), ", "),
                       paths.size() > most ? fmt::format(" and {} more", paths.size() - most) : "");
}

std::optional<Layout> find_layout(const Host& host, const fs::path& workspace) {
    fs::path top = workspace;
    while (top.has_relative_path() && ::access((top / ".git").c_str(), F_OK) != 0) {
        top = top.parent_path();
    }
    // A repository of dotfiles is not the project's, and nobody wants all of a home folder saved.
    std::error_code ignored;
    if (!top.has_relative_path() ||
        fs::equivalent(top, host.places().user.parent_path(), ignored)) {
        return std::nullopt;
    }
    const Git git(host, workspace);
    const std::string found =
        git.ask({"rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"})
            .value_or("");
    const std::vector<std::string_view> lines = split(found, '\n');
    if (lines.size() != 2 || (top != workspace && git.ask({"check-ignore", "-q", workspace}))) {
        return std::nullopt;
    }
    return Layout{top, top == workspace ? "" : workspace.lexically_relative(top), lines[0],
                  lines[1]};
}

void require_settled(const Host& host, const Layout& layout) {
    for (const auto& [sign, command] : {std::pair{"MERGE_HEAD", "merge"},
                                        {"rebase-merge", "rebase"},
                                        {"rebase-apply", "rebase"},
                                        {"CHERRY_PICK_HEAD", "cherry-pick"},
                                        {"REVERT_HEAD", "revert"}}) {
        if (fs::exists(layout.own / sign)) {
            throw invalid("unsettled",
                          fmt::format("a {} is in progress in {}", command, layout.top.string()),
                          fmt::format("Finish it, or give it up with `git {} --abort`.", command));
        }
    }
    const std::string version = Git(host, layout.top).run({"--version"});
    const std::vector<std::string_view> numbers =
        split(std::string_view(version).substr(version.find_first_of("0123456789")), '.');
    if (std::pair(std::stoi(std::string(numbers.at(0))), std::stoi(std::string(numbers.at(1)))) <
        std::pair(2, 38)) {
        throw invalid("old_git", "merging needs git 2.38 or later, and this is " + version,
                      "Update git. A run with --no-worktree can do without.");
    }
}

Repository::Repository(const Host& host, Layout layout)
    : host(host), layout(std::move(layout)), git(careful_git(host, this->layout)) {}

std::optional<Commit> Repository::find(const std::string& name) const {
    const std::vector<Commit> found = read_commits(git, {"-1", name});
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<Commit> Repository::list(const std::string& from, const std::string& to) const {
    return read_commits(git, from.empty() ? Row{to} : Row{to, "^" + from});
}

std::string Repository::branch() const {
    return git.run({"branch", "--show-current"});
}

std::string Repository::empty_tree() const {
    return git.run({"mktree"});
}

Commit Repository::commit(const std::string& tree, const std::string& parent,
                          const std::string& message) const {
    const ProcessResult made = git.outcome(commit_arguments(tree, parent), message);
    return made.exit_status == 0 ? Commit{std::string(trim(made.output)), tree, parent,
                                          std::string(first_line(message))}
                                 : keep(tree, parent, message);
}

Commit Repository::keep(const std::string& tree, const std::string& parent,
                        const std::string& message) const {
    return {std::string(trim(as_squads(git).bytes(commit_arguments(tree, parent), message))), tree,
            parent, std::string(first_line(message))};
}

void Repository::update_refs(const std::string& lines) const {
    patient_git().bytes({"update-ref", "-m", "squads", "--create-reflog", "--stdin"}, lines);
}

void Repository::set_ref(const std::string& ref, const std::string& id) const {
    update_refs(fmt::format("update {} {}\n", ref, id));
}

Row Repository::refs_under(const std::string& prefix) const {
    std::string lines = git.run({"for-each-ref", "--format=%(refname)", prefix});
    std::ranges::replace(lines, '\n', '\0');
    return split_records(lines);
}

Merge Repository::merge_commits(const std::string& ours, const std::string& theirs) const {
    const Row arguments{"merge-tree",    "--write-tree", "-z",  "--name-only",
                        "--no-messages", ours,           theirs};
    const ProcessResult result = git.outcome(arguments);
    const Row records = split_records(result.output);
    // It exits with 1 both for a conflict and for a name that it cannot find.
    if (result.exit_status > 1 || records.empty()) {
        Git::require_success(arguments, result);
    }
    Merge merge{records.at(0), {records.begin() + 1, records.end()}};
    if (result.exit_status != 0 && merge.conflicts.empty()) {
        merge.conflicts = {"a folder that both sides moved"};
    }
    return merge;
}

// Before 2.40, git takes no base but the one that it finds, so it is given a history to find it in.
Merge Repository::merge_trees(const std::string& base, const std::string& ours,
                              const std::string& theirs) const {
    if (base == ours || base == theirs || ours == theirs) {
        return {base == theirs ? ours : theirs};
    }
    const std::string root = keep(base, "", "Base").id;
    return merge_commits(keep(ours, root, "Ours").id, keep(theirs, root, "Theirs").id);
}

std::vector<Change> Repository::changes(const std::string& from, const std::string& to) const {
    if (from == to) {
        return {};
    }
    // Each is ":MODE MODE ID ID KIND", and then a path.
    const Row records =
        split_records(git.bytes({"diff-tree", "-r", "-z", "--no-renames", from, to}));
    std::vector<Change> changes;
    for (size_t at = 0; at + 1 < records.size(); at += 2) {
        changes.push_back({records[at].back(), records[at + 1],
                           records[at].substr(0, 14).find("160000") != std::string::npos});
    }
    return changes;
}

}  // namespace squads::git
