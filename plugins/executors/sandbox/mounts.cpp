#include "mounts.hpp"

namespace squads::sandbox {
namespace {

void make_as(const fs::path& path, fs::file_type type) {
    if (type_of(path) != type) {
        fs::remove_all(path);
        type == fs::file_type::directory ? make_folders(path) : write_file(path, "");
    }
}

}  // namespace

fs::path plain(const fs::path& path) {
    const fs::path normal = path.lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

bool holds(const fs::path& folder, const fs::path& path) {
    return !folder.empty() && (path / "").native().starts_with((folder / "").native());
}

fs::file_type type_of(const fs::path& path) {
    std::error_code missing;
    return fs::symlink_status(path, missing).type();
}

fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return fs::canonical(path, missing);
}

void Mounts::add(const fs::path& path, Mount mount) {
    mounts_[plain(path)] = std::move(mount);
}

void Mounts::bind(const fs::path& path, MountKind kind) {
    if (const fs::path real = real_path(path); !real.empty()) {
        add(path, {kind, real});
    }
}

void Mounts::stand_in(const fs::path& path, const fs::path& source) {
    make_folders(source);
    add(path, {MountKind::StandIn, plain(source)});
}

void Mounts::empty_folder(const fs::path& path) {
    stand_in(path, spare_ / std::to_string(++spares_));
}

void Mounts::replace(const fs::path& path, std::string_view content) {
    const fs::path copy = spare_ / std::to_string(++spares_);
    write_file(copy, content, 0600);
    add(path, {MountKind::Read, copy});
}

fs::path Mounts::place_above(const fs::path& path) const {
    fs::path place = plain(path);
    while (place.has_relative_path() && !mounts_.contains(place)) {
        place = place.parent_path();
    }
    return mounts_.contains(place) ? place : "";
}

MountKind Mounts::kind_at(const fs::path& path) const {
    const fs::path place = place_above(path);
    return place.empty() ? MountKind::StandIn : mounts_.at(place).kind;
}

fs::path Mounts::source_of(const fs::path& path) const {
    const fs::path place = place_above(path);
    return place.empty() ? ""
                         : plain(mounts_.at(place).source / plain(path).lexically_relative(place));
}

std::map<fs::path, Mount> Mounts::finish() && {
    for (auto entry = mounts_.begin(); entry != mounts_.end();) {
        entry = make_way(entry->first, entry->second) ? std::next(entry) : mounts_.erase(entry);
    }
    return std::move(mounts_);
}

// In a stand-in, an agent may have left a link on the way. Returns false if the engine has nothing
// to do for the mount.
bool Mounts::make_way(const fs::path& path, const Mount& mount) const {
    const fs::path place = place_above(path.parent_path());
    if (place.empty()) {
        return true;
    }
    const Mount& above = mounts_.at(place);
    if (above.kind != MountKind::StandIn) {
        return mount.kind != MountKind::Link && fs::exists(path);
    }
    fs::path point = above.source;
    for (const fs::path& part : path.parent_path().lexically_relative(place)) {
        point = plain(point / part);
        make_as(point, fs::file_type::directory);
    }
    point /= path.filename();
    if (mount.kind == MountKind::Link) {
        fs::remove_all(point);
        fs::create_symlink(mount.source, point);
        return false;
    }
    make_as(point, is_folder(mount.source) ? fs::file_type::directory : fs::file_type::regular);
    return true;
}

}  // namespace squads::sandbox
