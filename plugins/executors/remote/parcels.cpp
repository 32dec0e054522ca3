#include "parcels.hpp"

namespace squads::remote {

std::vector<fs::path> files_at(const fs::path& path) {
    if (is_file(path)) {
        return {path};
    }
    std::vector<fs::path> files;
    std::error_code gone;
    for (fs::recursive_directory_iterator entry(path, gone), end; !gone && entry != end;
         entry.increment(gone)) {
        if (std::error_code ignored;
            !entry->is_symlink(ignored) && entry->is_regular_file(ignored)) {
            files.push_back(entry->path());
        }
    }
    return files;
}

fs::path place_within(const fs::path& folder, std::string_view name) {
    fs::path path = folder;
    for (const std::string_view part : split(name, '/')) {
        if (part.empty() || part == "." || part == ".." || fold_case(part) == ".git" ||
            fs::is_symlink(path) || fs::is_symlink(path / part)) {
            path = folder;
            break;
        }
        path /= part;
    }
    if (path == folder) {
        throw failed("remote", "it has sent a file that does not belong among the artifacts: " +
                                   clip(printable_line(name), 200));
    }
    return path;
}

}  // namespace squads::remote
