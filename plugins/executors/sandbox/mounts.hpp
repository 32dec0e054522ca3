// The files that a sandbox shows. Whatever is not mounted does not exist inside it.
#pragma once

#include <map>
#include <squads/support/files.hpp>

namespace squads::sandbox {

enum class MountKind {
    Read,
    Write,
    StandIn,  // A folder of ours, which can be written, in the place of the user's.
    Link      // A symbolic link to `source`.
};

struct Mount {
    MountKind kind = MountKind::StandIn;
    fs::path source;
};

class Mounts {
public:
    // Copies and empty folders are made in `spare`.
    explicit Mounts(fs::path spare) : spare_(std::move(spare)) {}

    void add(const fs::path& path, Mount mount);
    void bind(const fs::path& path, MountKind kind);  // If it exists.
    void stand_in(const fs::path& path, const fs::path& source);
    void empty_folder(const fs::path& path);
    void replace(const fs::path& path, std::string_view content);

    // Of the nearest mount at or above a path. Where there is none, nothing is shown.
    MountKind kind_at(const fs::path& path) const;
    bool shows(const fs::path& path) const { return kind_at(path) != MountKind::StandIn; }
    fs::path source_of(const fs::path& path) const;

    // Makes the points to mount on. A folder comes before what is mounted below it.
    std::map<fs::path, Mount> finish() &&;

private:
    fs::path place_above(const fs::path& path) const;
    bool make_way(const fs::path& path, const Mount& mount) const;

    fs::path spare_;
    std::map<fs::path, Mount> mounts_;
    int spares_ = 0;
};

// With no "." or "..", and no '/' at its end.
fs::path plain(const fs::path& path);

// Whether `path` is `folder` or lies below it, going by their names alone.
bool holds(const fs::path& folder, const fs::path& path);

// A link is not followed.
fs::file_type type_of(const fs::path& path);

// Empty if it does not exist.
fs::path real_path(const fs::path& path);

}  // namespace squads::sandbox
