// The git remote that pull requests' branches go to.
#pragma once

#include <squads/support/git.hpp>

#include "connection.hpp"

namespace squads::trackers {

class Remote {
public:
    // Refuses a name that is none of the checkout's remotes.
    Remote(const Project& project, const std::filesystem::path& checkout);

    // These two go by what was last fetched.
    bool has_branch(const std::string& branch) const;
    size_t commits_not_there(const std::string& commit) const;

    // Refuses a branch that is there already, unless it ends in a commit of the run's.
    void require_own_branch(const Publication& work, const Connection& forge) const;

    // Never by force. It uses git's own credentials, and else the forge's token.
    void push(const std::string& commit, const std::string& branch, const Connection& forge) const;

private:
    ProcessResult try_push(Row options, const std::string& commit, const std::string& branch,
                           const Connection& forge) const;

    Git git_;
    std::string name_;
};

}  // namespace squads::trackers
