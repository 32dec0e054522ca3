// A repository's objects and refs. Nothing here touches a file that anyone edits.
#pragma once

#include <squads/support/files.hpp>
#include <squads/support/git.hpp>

namespace squads::git {

// Where a checkout is.
struct Layout {
    fs::path top;
    fs::path prefix;  // From there to the workspace.
    fs::path own;     // Has its index and its HEAD.
    fs::path common;  // Has the objects and the refs.
    SQUADS_FIELDS(top, prefix, own, common)
};

// Nothing if git keeps no track of the folder.
std::optional<Layout> find_layout(const Host& host, const fs::path& workspace);

// Refuses a checkout in the middle of a merge, a rebase or the like, and a git too old to merge in
// memory.
void require_settled(const Host& host, const Layout& layout);

struct Commit {
    std::string id;
    std::string tree;
    std::string parent;
    std::string subject;
};

struct Merge {
    std::string tree;  // With conflict markers, if there are conflicts.
    Row conflicts;
};

struct Change {
    char kind;  // A, D, M or T.
    std::string path;
    bool submodule;
};

// The output of a command that was given -z.
Row split_records(std::string_view bytes);
std::string join_records(const Row& records);

// For a message: the first few, and how many more.
std::string name_some(const Row& paths);

class Repository {
public:
    Repository(const Host& host, Layout layout);

    const Host& host;
    const Layout layout;
    const Git git;

    // One name that is not there gives nothing. A range gives its first parents, newest first.
    std::optional<Commit> find(const std::string& name) const;
    std::vector<Commit> list(const std::string& from, const std::string& to) const;
    std::string empty_tree() const;
    std::string branch() const;  // Empty on a detached HEAD.

    // One is for the history, and by the user if git knows who that is. The other is only ours.
    Commit commit(const std::string& tree, const std::string& parent,
                  const std::string& message) const;
    Commit keep(const std::string& tree, const std::string& parent,
                const std::string& message) const;

    // For a command that locks the user's refs or index. A signal can make git leave its lock
    // behind.
    Git patient_git() const { return git.with("SQUADS_PATIENCE_MS", "2000"); }

    // Lines of `git update-ref --stdin`. What a ref was before stays in its log.
    void update_refs(const std::string& lines) const;
    void set_ref(const std::string& ref, const std::string& id) const;
    Row refs_under(const std::string& prefix) const;

    Merge merge_commits(const std::string& ours, const std::string& theirs) const;
    Merge merge_trees(const std::string& base, const std::string& ours,
                      const std::string& theirs) const;

    std::vector<Change> changes(const std::string& from, const std::string& to) const;
};

}  // namespace squads::git
