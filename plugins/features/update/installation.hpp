// The running squads on disk, and how it gives way to a release.
//
// A prefix such as ~/.local has bin/, lib/ and share/, which no one rename could swap. So each
// release gets a whole tree in lib/squads-releases/, and bin/squads becomes a link into that. The
// command finds the rest from its real path, and a run under way keeps the tree that it began in.
#pragma once

#include <squads/host.hpp>

#include "release.hpp"

namespace squads::update {

enum class Origin { Unpacked, Deb, Checkout };
SQUADS_ENUM(Origin, "unpacked", "deb", "checkout")

class Installation {
public:
    explicit Installation(const Host& host);

    Origin origin() const;

    // The new version has run before the link changes.
    void replace_with(const std::string& version, const Package& package) const;

private:
    ProcessResult run(Row argv) const;
    void unpack(const Package& package, const fs::path& work, const fs::path& tree) const;
    void try_out(const fs::path& tree, const std::string& version) const;
    bool is_usable(const fs::path& tree, const std::string& version) const;
    void link_to(const fs::path& tree) const;

    const Host& host_;
    fs::path prefix_;
};

}  // namespace squads::update
