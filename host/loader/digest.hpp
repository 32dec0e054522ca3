// The bundled plugins' manifests, parsed by the build. Parsing them would take most of a quick
// command's time. An entry is found by its manifest's text, so one that has changed is just parsed.
#pragma once

#include <squads/support/files.hpp>
#include <unordered_map>

#include "loader/manifest.hpp"

namespace squads::loader {

class Digest {
public:
    // It is empty if there is no such file.
    explicit Digest(const fs::path& path);
    Digest(const Digest&) = delete;

    static std::string make(const std::vector<fs::path>& manifests);

    std::optional<Manifest> find(std::string_view text) const;

private:
    std::string bytes_;
    std::unordered_map<size_t, std::string_view> entries_;
};

}  // namespace squads::loader
