#include "layout.hpp"

#include <squads/support/assistant.hpp>
#include <squads/support/wildcards.hpp>

#include "guards.hpp"

namespace squads::sandbox {
namespace {

// Not the whole disk: a socket, such as Docker's in /run, can be used on a read-only mount too.
constexpr const char* system_folders[] = {"/usr",  "/etc",       "/opt",      "/bin",
                                          "/sbin", "/lib",       "/lib32",    "/lib64",
                                          "/sys",  "/nix/store", "/gnu/store"};

// What has to be seen of an installation for one of its programs to start.
fs::path package_of(const fs::path& program) {
    fs::path above;
    for (const fs::path& part : program) {
        above /= part;
        if (part == "node_modules") {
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
    const std::string line = start.starts_with("#!") ? one_line(first_line(start).substr(2)) : "";
    for (const std::string_view word : split(line, ' ')) {
        if (!word.ends_with("/env") && !word.starts_with('-')) {
            return std::string(word);
        }
    }
    return {};
}

class Layout {
public:
    Layout(const Dispatch& dispatch, const Survey& survey, Mounts& mounts)
        : dispatch_(dispatch), survey_(survey), asked_(dispatch.venue.sandbox), mounts_(mounts) {}

    void add_system() {
        for (const char* folder : system_folders) {
            if (type_of(folder) == fs::file_type::symlink) {
                mounts_.add(folder, {MountKind::Link, fs::read_symlink(folder)});
            } else {
                show(folder);
            }
        }
        show(real_path("/etc/resolv.conf"));
    }

    void add_home() {
        mounts_.empty_folder("/tmp");
        mounts_.empty_folder(survey_.home);
        for (const fs::path& toolchain : asked_.toolchains) {
            show(toolchain);
        }
        for (const char* certificates : {"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}) {
            show(environment(certificates));
        }
        for (const fs::path cache : dispatch_.caches) {
            // With no network, nothing could fill an empty one.
            if (asked_.network != Network::None || !is_toolchain(asked_, cache)) {
                mounts_.stand_in(cache, dispatch_.shared_stand_in + cache.native());
            }
        }
        // Without the user's own ignore rules, `git clean` would delete what they keep.
        const fs::path usual = own_folder("XDG_CONFIG_HOME", ".config") + "/git/ignore";
        const fs::path& named = survey_.git.excludes;
        if (const fs::path rules = real_path(named.empty() ? usual : named); is_file(rules)) {
            mounts_.add(usual, {MountKind::Read, rules});
            show(named);
        }
    }

    void add_work() {
        show(repository_top(dispatch_, survey_));
        show(dispatch_.venue.project);
        show(survey_.git.folder);
        for (const fs::path path : dispatch_.readable) {
            show(path);
        }
        for (const std::string& path : dispatch_.writable) {
            if (path.ends_with('/')) {
                make_folders(path);
            }
            mounts_.bind(path, MountKind::Write);
        }
        mounts_.bind(dispatch_.scratch, MountKind::Write);
        mounts_.bind(dispatch_.directory, dispatch_.writes ? MountKind::Write : MountKind::Read);
    }

    void add_assistant() {
        for (const std::string& path : dispatch_.state) {
            const fs::path stand_in = plain(dispatch_.stand_in + path);
            if ((path.ends_with('/') || is_folder(path)) && !is_workspace(path) &&
                mounts_.source_of(path) != stand_in) {
                mounts_.stand_in(path, stand_in);
            }
        }
        for (const fs::path& path : settings_of(dispatch_.needs)) {
            mounts_.bind(path, MountKind::Read);
        }
        for (const std::string& path : dispatch_.needs.logins) {
            mounts_.bind(path, MountKind::Write);
        }
        for (const auto& [path, keys] : dispatch_.needs.extracts) {
            extract(path, keys);
        }
    }

    // It follows links and "#!" lines, but none that an agent could have written.
    void add_program(const std::string& name, int depth = 0) {
        fs::path hop =
            plain(name.starts_with('/') ? fs::path(name) : find_program(name).value_or(""));
        const fs::path real = real_path(hop);
        if (!is_file(real) || !hop.is_absolute() || depth > 3) {
            return;
        }
        while (hop != real && !is_agents(hop)) {
            show(package_of(hop) == hop ? "" : package_of(hop));
            if (!mounts_.shows(hop)) {
                mounts_.add(hop, {MountKind::Link, real});
            }
            hop = fs::is_symlink(hop) ? plain(real_path(hop.parent_path()) / fs::read_symlink(hop))
                                      : real;
        }
        if (!is_agents(hop)) {
            show(package_of(real));
            add_program(interpreter_of(real), depth + 1);
        }
    }

private:
    bool is_workspace(const fs::path& path) const {
        return holds(dispatch_.directory, path) || holds(dispatch_.venue.project, path);
    }

    bool is_agents(const fs::path& path) const {
        return is_workspace(path) || mounts_.kind_at(path) == MountKind::Write;
    }

    // Never the home folder whole, nor what holds it.
    void show(const fs::path& path) {
        if (path.is_absolute() && !mounts_.shows(path) &&
            (!holds(plain(path), survey_.home) || is_in_system(path))) {
            mounts_.bind(path, MountKind::Read);
        }
    }

    void extract(const fs::path& path, const Row& keys) {
        const Json whole = parse_json_if_any(read_file_if_present(path).value_or(""));
        const fs::path copy = mounts_.source_of(path);
        if (whole.is_object() && !copy.empty() && !mounts_.shows(path)) {
            Json part = Json::object();
            for (const std::string& key : keys) {
                if (whole.contains(key)) {
                    part[key] = whole[key];
                }
            }
            make_folders(copy.parent_path());
            fs::remove_all(copy);
            write_file(copy, to_text(part), 0600);
        }
    }

    const Dispatch& dispatch_;
    const Survey& survey_;
    const SandboxSettings& asked_;
    Mounts& mounts_;
};

}  // namespace

bool is_in_system(const fs::path& path) {
    return std::ranges::any_of(system_folders,
                               [&](const char* folder) { return holds(folder, path); });
}

bool is_toolchain(const SandboxSettings& asked, const fs::path& path) {
    return std::ranges::any_of(asked.toolchains,
                               [&](const fs::path& named) { return holds(named, path); });
}

std::vector<fs::path> settings_of(const Needs& needs) {
    std::vector<fs::path> paths;
    for (const fs::path pattern : needs.settings) {
        std::ranges::copy(paths_matching(pattern.parent_path(), pattern.filename()),
                          std::back_inserter(paths));
    }
    return paths;
}

std::map<fs::path, Mount> lay_out(const Dispatch& dispatch, const Survey& survey,
                                  bool without_system) {
    Mounts mounts(fs::path(dispatch.scratch) / ".sandbox");
    Layout layout(dispatch, survey, mounts);
    layout.add_home();
    if (!without_system) {
        layout.add_system();
    }
    layout.add_work();
    layout.add_assistant();
    for (const std::string& program : without_system ? Row() : dispatch.programs) {
        layout.add_program(program);
    }
    add_guards(dispatch, survey, mounts);
    return std::move(mounts).finish();
}

}  // namespace squads::sandbox
