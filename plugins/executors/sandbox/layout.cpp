#include "layout.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/wildcards.hpp>

namespace squads::sandbox {
namespace {

// Not the whole disk: a socket, such as Docker's in /run, can be used on a read-only mount too.
constexpr const char* system_folders[] = {"/usr",  "/etc",       "/opt",      "/bin",
                                          "/sbin", "/lib",       "/lib32",    "/lib64",
                                          "/sys",  "/nix/store", "/gnu/store"};

// Of use only to a sandbox that root has started.
constexpr const char* system_secrets[] = {"/etc/shadow",   "/etc/shadow-", "/etc/gshadow",
                                          "/etc/gshadow-", "/etc/ssh",     "/etc/ssl/private"};

fs::path plain(const fs::path& path) {
    const fs::path normal = path.lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

fs::file_type type_of(const fs::path& path) {
    std::error_code missing;
    return fs::symlink_status(path, missing).type();
}

// What has to be seen of an installation for one of its programs to start.
fs::path package_of(const fs::path& program) {
    fs::path above;
    for (const fs::path& part : program) {
        if ((above /= part).filename() == "node_modules") {
            return above;
        }
    }
    const fs::path prefix = program.parent_path().parent_path();
    const bool is_python = program.filename().native().starts_with("python");
    return is_file(prefix / "pyvenv.cfg") || (is_python && is_folder(prefix / "lib")) ? prefix
                                                                                      : program;
}

std::string interpreter_of(const fs::path& program) {
    const std::string start = read_span(program, {0, 256});
    if (!start.starts_with("#!")) {
        return {};
    }
    const std::string line = one_line(first_line(start).substr(2));
    for (const std::string_view word : split(line, ' ')) {
        if (!word.ends_with("/env") && !word.starts_with('-')) {
            return std::string(word);
        }
    }
    return {};
}

class Layout {
public:
    Layout(const Dispatch& dispatch, const Survey& survey)
        : dispatch_(dispatch),
          survey_(survey),
          asked_(dispatch.venue.sandbox),
          spare_(fs::path(dispatch.scratch) / ".sandbox") {}

    void add_system() {
        for (const char* folder : system_folders) {
            if (type_of(folder) == fs::file_type::symlink) {
                mounts_[folder] = {MountKind::Link, fs::read_symlink(folder)};
            } else {
                show(folder);
            }
        }
        std::error_code missing;
        show(fs::canonical("/etc/resolv.conf", missing));
        for (const char* secret : system_secrets) {
            if (::geteuid() == 0) {
                hide(secret);
            }
        }
    }

    void add_own() {
        stand_in("/tmp", spare_ / "tmp");
        stand_in(survey_.home, spare_ / "home");
        for (const fs::path& toolchain : asked_.toolchains) {
            show(toolchain);
        }
        for (const char* certificates : {"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}) {
            show(environment(certificates));
        }
        for (const fs::path cache : dispatch_.caches) {
            // With no network, nothing could fill an empty one.
            if (asked_.network != Network::None || !is_toolchain(cache)) {
                stand_in(cache, dispatch_.shared_stand_in + cache.native());
            }
        }
    }

    void add_work() {
        show(dispatch_.venue.project);
        show(repository_top());
        show(survey_.git_folder);
        for (const fs::path path : dispatch_.readable) {
            show(path);
        }
        for (const std::string& path : dispatch_.writable) {
            if (path.ends_with('/')) {
                make_folders(path);
            }
            bind(path, MountKind::Write);
        }
        bind(dispatch_.scratch, MountKind::Write);
        bind(dispatch_.directory, dispatch_.writes ? MountKind::Write : MountKind::Read);
    }

    void add_assistant() {
        for (const std::string& path : dispatch_.state) {
            if ((path.ends_with('/') || is_folder(path)) && !is_workspace(path) &&
                mount_above(path).source != dispatch_.stand_in + place_above(path).native()) {
                stand_in(path, dispatch_.stand_in + path);
            }
        }
        for (const fs::path& path : settings_of(dispatch_.needs)) {
            bind(path, MountKind::Read);
        }
        for (const std::string& path : dispatch_.needs.logins) {
            bind(path, MountKind::Write);
        }
        for (const auto& [path, keys] : dispatch_.needs.extracts) {
            extract(path, keys);
        }
    }

    // It follows links and "#!" lines, but none that an agent could have written.
    void add_program(const std::string& name, int depth = 0) {
        std::error_code missing;
        fs::path hop = name.starts_with('/') ? fs::path(name) : find_program(name).value_or("");
        const fs::path real = fs::canonical(hop, missing);
        if (missing || !hop.is_absolute() || depth > 3) {
            return;
        }
        for (hop = plain(hop); hop != real;) {
            if (is_agents(hop)) {
                return;
            }
            show(package_of(hop) == hop ? "" : package_of(hop));
            if (!is_shown(hop)) {
                mounts_[hop] = {MountKind::Link, real};
                break;
            }
            hop = fs::is_symlink(hop)
                      ? plain(fs::canonical(hop.parent_path()) / fs::read_symlink(hop))
                      : real;
        }
        if (!is_agents(real)) {
            show(package_of(real));
            if (const std::string interpreter = interpreter_of(real); !interpreter.empty()) {
                add_program(interpreter, depth + 1);
            }
        }
    }

    void add_guards() {
        Row names = survey_.guarded;
        names.insert(names.end(), {".git", ".squad", ".agents"});
        for (const std::string& name : names) {
            guard(name);
        }
        for (const fs::path& base : {dispatch_.venue.project, dispatch_.directory}) {
            hide_secrets(base);
        }
        for (const fs::path& folder : survey_.own_folders) {
            hide(folder);
        }
        hide_git_credentials();
    }

    Mounts finish() && {
        for (auto entry = mounts_.begin(); entry != mounts_.end();) {
            entry = make_way(entry->first, entry->second) ? std::next(entry) : mounts_.erase(entry);
        }
        return std::move(mounts_);
    }

private:
    // The nearest mount at or above a path. The place is empty if there is none.
    fs::path place_above(const fs::path& path) const {
        fs::path place = plain(path);
        while (place.has_relative_path() && !mounts_.contains(place)) {
            place = place.parent_path();
        }
        return mounts_.contains(place) ? place : "";
    }

    Mount mount_above(const fs::path& path) const {
        const fs::path place = place_above(path);
        return place.empty() ? Mount{MountKind::StandIn} : mounts_.at(place);
    }

    bool is_shown(const fs::path& path) const {
        return mount_above(path).kind != MountKind::StandIn;
    }

    bool is_workspace(const fs::path& path) const {
        return holds(dispatch_.directory, path) || holds(dispatch_.venue.project, path);
    }

    bool is_agents(const fs::path& path) const {
        return is_workspace(path) || mount_above(path).kind == MountKind::Write;
    }

    bool is_toolchain(const fs::path& path) const {
        return std::ranges::any_of(asked_.toolchains,
                                   [&](const fs::path& named) { return holds(named, path); });
    }

    void bind(const fs::path& path, MountKind kind) {
        std::error_code missing;
        if (const fs::path real = fs::canonical(path, missing); !missing) {
            mounts_[plain(path)] = {kind, real};
        }
    }

    // Never the home folder whole, nor what holds it.
    void show(const fs::path& path) {
        if (path.is_absolute() && !is_shown(path) &&
            (!holds(plain(path), survey_.home) || is_in_system(path))) {
            bind(path, MountKind::Read);
        }
    }

    void stand_in(const fs::path& path, const fs::path& source) {
        make_folders(source);
        mounts_[plain(path)] = {MountKind::StandIn, plain(source)};
    }

    void replace(const fs::path& path, std::string_view content) {
        const fs::path copy = spare_ / std::to_string(++copies_);
        write_file(copy, content, 0600);
        mounts_[plain(path)] = {MountKind::Read, copy};
    }

    void hide(const fs::path& path) {
        if (!is_shown(path)) {
            return;
        }
        if (type_of(path) == fs::file_type::directory) {
            stand_in(path, spare_ / std::to_string(++copies_));
        } else if (type_of(path) == fs::file_type::regular) {
            replace(path, "");
        }
    }

    void hide_secrets(const fs::path& base) {
        const fs::path& project = dispatch_.venue.project;
        for (const std::string& name : names_in(base)) {
            if (name.starts_with(".env") && is_file(base / name) && !is_toolchain(project / name) &&
                std::ranges::count(survey_.tracked, name) == 0) {
                hide(base / name);
            }
        }
        if (type_of(base / ".squad") == fs::file_type::directory) {
            hide(base / ".squad/secrets.yaml");
        }
        for (const fs::path& path : asked_.hide) {
            hide(holds(project, path) ? plain(base / path.lexically_relative(project))
                                      : plain(path));
        }
    }

    // A remote's URL may hold a token, as may the header that a CI checkout leaves.
    void hide_git_credentials() {
        const fs::path path = survey_.git_folder / "config";
        const std::string text = survey_.git_folder.empty() || !is_shown(path)
                                     ? ""
                                     : read_file_if_present(path).value_or("");
        std::string kept;
        for (const std::string_view line : split(text, '\n')) {
            const size_t scheme = line.find("://");
            const size_t at = line.rfind('@', line.find('/', scheme + 3));
            if (scheme != line.npos && at != line.npos && at > scheme) {
                kept += fmt::format("{}{}\n", line.substr(0, scheme + 3), line.substr(at + 1));
            } else if (!starts_with_folded(trim(line), "extraheader")) {
                kept += fmt::format("{}\n", line);
            }
        }
        if (trim(kept) != trim(text)) {
            replace(path, kept);
        }
    }

    // A folder above a mount could be renamed and made anew, unless it is a mount itself.
    void guard(const fs::path& name) {
        if (!dispatch_.writes) {
            return;
        }
        const fs::path whole = plain(dispatch_.directory / name);
        fs::path path = dispatch_.directory;
        for (const fs::path& part : name) {
            const fs::file_type type = type_of(path /= part);
            if (type != fs::file_type::directory && type != fs::file_type::regular) {
                return;
            }
            if (path == whole || mount_above(path).kind == MountKind::Write) {
                mounts_[path] = {path == whole ? MountKind::Read : MountKind::Write, path};
            }
        }
    }

    fs::path repository_top() const {
        fs::path top = dispatch_.directory;
        while (top.has_relative_path() && type_of(top / ".git") == fs::file_type::not_found) {
            top = top.parent_path();
        }
        return survey_.git_folder.empty() ? "" : top;
    }

    void extract(const fs::path& path, const Row& keys) {
        const Json whole = Json::parse(read_file_if_present(path).value_or(""), nullptr, false);
        const fs::path place = place_above(path);
        if (whole.is_object() && !place.empty() && !is_shown(path)) {
            Json part = Json::object();
            for (const std::string& key : keys) {
                if (whole.contains(key)) {
                    part[key] = whole[key];
                }
            }
            const fs::path copy = mounts_.at(place).source / path.lexically_relative(place);
            make_folders(copy.parent_path());
            fs::remove_all(copy);
            write_file(copy, to_text(part), 0600);
        }
    }

    // Makes the point that a mount goes on, in a stand-in where an agent may have left a link.
    // Returns false if the engine has nothing to do for it.
    bool make_way(const fs::path& path, const Mount& mount) const {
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
            make_as(point = plain(point / part), fs::file_type::directory);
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

    static void make_as(const fs::path& path, fs::file_type type) {
        if (type_of(path) != type) {
            fs::remove_all(path);
            type == fs::file_type::directory ? make_folders(path) : write_file(path, "");
        }
    }

    const Dispatch& dispatch_;
    const Survey& survey_;
    const SandboxSettings& asked_;
    fs::path spare_;
    Mounts mounts_;
    int copies_ = 0;
};

}  // namespace

bool is_in_system(const fs::path& path) {
    return std::ranges::any_of(system_folders,
                               [&](const char* folder) { return holds(folder, path); });
}

std::vector<fs::path> settings_of(const Needs& needs) {
    std::vector<fs::path> paths;
    for (const std::string& pattern : needs.settings) {
        std::ranges::copy(
            paths_matching(fs::path(pattern).parent_path(), fs::path(pattern).filename()),
            std::back_inserter(paths));
    }
    return paths;
}

Mounts lay_out(const Dispatch& dispatch, const Survey& survey, bool without_system) {
    Layout layout(dispatch, survey);
    layout.add_own();
    if (!without_system) {
        layout.add_system();
    }
    layout.add_work();
    layout.add_assistant();
    for (const std::string& program : without_system ? Row() : dispatch.programs) {
        layout.add_program(program);
    }
    layout.add_guards();
    return std::move(layout).finish();
}

}  // namespace squads::sandbox
