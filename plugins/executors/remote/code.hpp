// How a working tree goes out as a git pack, and how changes to it come back.
//
// They come back as a patch, since `git apply` takes all of one or none, writes neither in .git
// nor outside the tree nor through a link, and lets no stranger's objects into the repository.
#pragma once

#include <squads/support/git.hpp>

#include "messages.hpp"

namespace squads::remote {

// On the runner's machine.
class Source {
public:
    Source(const Host& host, const fs::path& directory);

    std::string top;
    std::string repository;

    // The files as they are now, with the ignored ones that `copy` names. No index or ref changes.
    Code snapshot(const fs::path& scratch, const Row& copy) const;

    // What a station with that stock lacks of it.
    std::string pack(const Code& code, std::string_view stock) const;

    void apply(std::string_view patch) const;

private:
    Git git_;
    fs::path directory_;
    fs::path index_;
    std::string head_;
    std::string head_tree_;
};

// On the other one. Launches share the cache, and each has a tree and an index to itself.
class Replica {
public:
    Replica(const Host& host, fs::path cache, fs::path tree, fs::path index);

    // While the cache is empty, other launches wait for this one to fill it.
    std::string stock();

    // Ignored files stay as the last launch left them.
    void check_out(const Code& code, std::string_view pack);

    std::string patch() const;
    bool has_new_commits() const;

private:
    void make_repository() const;

    fs::path cache_;
    fs::path tree_;
    fs::path index_;
    Git git_;
    Descriptor filling_;
    Code code_;
};

}  // namespace squads::remote
