// A folder of files, seen through an index of our own, so that nobody else's is ever touched.
#pragma once

#include <set>

#include "repository.hpp"

namespace squads::git {

struct Snapshot {
    std::string tree;
    Row unsaved;  // Repositories inside it, whose files no tree of this one can hold.
    Row too_large;
};

class WorkingTree {
public:
    // Whoever makes one must be the only user of `index`.
    WorkingTree(const Repository& repository, const fs::path& folder, fs::path index);

    // The user's checkout, starting from a copy of their index, which spares reading every file.
    static WorkingTree of_checkout(const Repository& repository, const fs::path& index);

    // Paths that are never saved unless they are tracked, and never cleaned away.
    std::set<std::string> private_paths;

    // Untracked files are in it, unless they are ignored. With `keep_deleted`, so are missing ones.
    Snapshot snapshot(bool keep_deleted = false) const;

    // Makes the files those of a tree. Ignored files stay, so that builds stay warm.
    void check_out(const std::string& tree) const;

    // With the present content of these tracked files.
    std::string tree_with(const Row& paths) const;

    Row untracked() const;  // Files; another repository ends in '/'.
    Row ignored() const;    // What a pattern names; a folder ends in '/'.
    const Git& git() const { return git_; }

private:
    bool is_private(std::string_view path) const;

    // The initialised submodules of the user's checkout. Here they have files, and no repository.
    void for_each_submodule(const std::function<void(const std::string& path, const WorkingTree&,
                                                     const std::string& commit)>& visit) const;

    const Repository& repository_;
    fs::path folder_;
    fs::path index_;
    Git git_;
};

// With the folders that this leaves empty.
void remove_from(const fs::path& top, const std::string& path);

// Git trusts an entry only if it is older than the index, so a copy has to keep that age.
void copy_index(const fs::path& from, const fs::path& to);

}  // namespace squads::git
