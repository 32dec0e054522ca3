// The newest release, as the feed gives it.
#pragma once

#include <squads/support/files.hpp>

namespace squads::update {

enum class Format { Tarball, Deb };
SQUADS_ENUM(Format, "tar.gz", "deb")

struct Package {
    std::string url;
    std::string sha256;
};

struct Release {
    std::string version;
    std::map<Format, Package> packages;  // Those for this machine.
};

// "linux-x86_64"
std::string platform();

Release fetch_release(const std::string& feed);

// The file appears only if its checksum is right.
void download(const Package& package, const fs::path& file);

}  // namespace squads::update
