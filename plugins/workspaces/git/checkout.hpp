// Changes the user's checkout, in a way that can be killed at any point and simply done again.
//
// All is worked out in memory first, so a refusal changes nothing. Then each file is replaced
// whole, then the index, and last the refs. Since each step is a three-way merge, one that has
// been made already changes nothing the second time.
#pragma once

#include "working_tree.hpp"

namespace squads::git {

class Checkout {
public:
    // Waits for any other command of ours that is changing it.
    explicit Checkout(const Repository& repository);
    Checkout(const Checkout&) = delete;
    Checkout& operator=(const Checkout&) = delete;
    ~Checkout();

    const Commit& head() const { return head_; }  // Before the first commit, it has only a tree.
    const std::string& files_now() const { return files_; }
    const std::string& files_planned() const { return planned_; }

    // Plans to make, in the files, the change from one tree to another. Returns the files in which
    // that conflicts with what is there.
    Row plan_change(const std::string& from, const std::string& to);

    // Whether the files are as that change would leave them.
    bool has(const std::string& from, const std::string& to) const;

    // Plans to move HEAD. Returns false if what is staged conflicts with that.
    bool plan_head(const Commit& commit);

    // `backup` is a ref for the files as they were. `refs` are more lines for `git update-ref`.
    // Returns the files that it has changed.
    Row apply(const std::string& backup, const std::string& refs);

private:
    void refuse_obstacles(const std::vector<Change>& changes) const;
    void stage(const std::string& tree, const Row& paths, const fs::path& folder) const;
    bool carry_over(const std::string& path, const fs::path& staging) const;
    void write_files(const std::vector<Change>& changes) const;

    const Repository& repository_;
    Descriptor lock_;
    fs::path index_;
    Commit head_;
    std::string staged_;
    std::string files_;
    std::string planned_;
    std::optional<Commit> planned_head_;
    std::string planned_staged_;
};

}  // namespace squads::git
