// A repository with a bare remote, and a server that takes its pull requests.
#pragma once

#include "services.hpp"
#include "support/repository.hpp"

namespace squads::testing {

class RemoteProject : public RepositoryTest {
protected:
    explicit RemoteProject(Service service = Service::GitHub) : forge(service) {
        git(fmt::format("init -q --bare -b main {0} && git remote add origin {0}",
                        shell_quote(bare.string())));
        git("push -q origin main");
    }

    std::string remote(const std::string& arguments) {
        return git(fmt::format("-C {} {}", shell_quote(bare.string()), arguments));
    }

    const fs::path bare = root / "remote.git";
    TrackerServer forge;
};

}  // namespace squads::testing
