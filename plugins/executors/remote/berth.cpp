#include "berth.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <squads/support/keeper_protocol.hpp>

#include "nodes.hpp"
#include "target.hpp"

namespace squads::remote {
namespace {

Json renamed(const Json& value, const Renaming& renaming) {
    if (value.is_string()) {
        return renaming.apply(value.get_ref<const std::string&>());
    }
    if (!value.is_structured()) {
        return value;
    }
    Json copy(value.type());
    for (const auto& item : value.items()) {
        (value.is_array() ? copy.emplace_back() : copy[renaming.apply(item.key())]) =
            renamed(item.value(), renaming);
    }
    return copy;
}

bool is_within(const std::string& folder, const std::string& path) {
    return (path + "/").starts_with(folder + "/");
}

std::string real_path(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

}  // namespace

Renaming rename_installation(const Installation& from, const Places& places) {
    const Installation to = installation_of(places);
    Renaming renaming;
    for (const auto part : {&Installation::program, &Installation::programs, &Installation::data,
                            &Installation::home}) {
        renaming.add(from.*part, to.*part);
    }
    return renaming;
}

Berth::Berth(const Places& places, const Job& job) {
    const fs::path base = real_path(places.state / "remote");
    if (base.native().find_first_of(" \t\n\"'\\$`") != std::string::npos) {
        throw failed("remote", fmt::format("{} has a space or a quote in it", base.string()),
                     "Set XDG_STATE_HOME there to a plainer path.");
    }
    make_folders(base);
    fs::permissions(base, fs::perms::owner_all);
    const fs::path project = base / digest_of(job.origin + job.repository);
    cache = project / "cache.git";
    take_folder(project / digest_of(job.top).substr(0, 8));

    std::string name =
        real_path(fs::temp_directory_path()) + "/" + keeper::scratch_prefix + "XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw io_error("create", name);
    }
    scratch = name;
    name_paths(places, job);
}

Berth::~Berth() {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
}

void Berth::take_folder(const fs::path& stem) {
    for (int number = 1;; ++number) {
        folder = fmt::format("{}-{}", stem.native(), number);
        make_folders(folder);
        lock_ = open_file(folder / "lock", O_RDWR | O_CREAT);
        if (::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) {
            return;
        }
        if (errno != EWOULDBLOCK) {
            throw io_error("lock", folder);
        }
    }
}

void Berth::name_paths(const Places& places, const Job& job) {
    const Dispatch& dispatch = job.dispatch;
    const auto real_there = [&](const std::string& path) {
        const auto found = job.real_paths.find(path);
        return found == job.real_paths.end() ? path : found->second;
    };
    of_launch = rename_installation(job.installation, places);
    const auto name = [&](const std::string& there, const std::string& here) {
        for (Renaming* renaming : {&inward, &of_launch}) {
            renaming->add(there, here);
            renaming->add(real_there(there), here);
        }
        outward.add(here, there);
    };
    const std::string tree = folder / "tree";
    const auto place = [&](const std::string& there, const fs::path& otherwise) {
        const std::string real = real_there(there);
        const std::string here =
            is_within(job.top, real) ? tree + real.substr(job.top.size()) : otherwise.native();
        name(there, here);
        return here;
    };
    const std::string directory = place(dispatch.directory, tree);
    name(job.top, tree);
    name(dispatch.scratch, scratch);

    const std::string run = fs::path(dispatch.spare).filename();
    for (const std::string& other : names_in(folder / "spares")) {
        if (other != run) {
            fs::remove_all(folder / "spares" / other);
        }
    }
    name(dispatch.spare, folder / "spares" / run);
    fs::remove_all(place(dispatch.run_folder, folder / "run"));
    fs::remove_all(folder / "given");
    const Installation& own = job.installation;
    for (const std::string& path : dispatch.readable) {
        if (path != own.program && path != own.programs && path != own.data &&
            !is_within(dispatch.run_folder, path)) {
            place(path, folder / "given" / fs::path(path).relative_path());
        }
    }
    // The user's checkout is not here, and the task's own files are the nearest thing to it.
    place(dispatch.venue.project, directory);
    place(dispatch.venue.workspace, directory);

    // Landlock is given paths without links, and those of the other machine are not this one's.
    const Renaming plain = of_launch;
    for (const auto& [path, real] : job.real_paths) {
        const std::string here = plain.apply(path);
        for (const std::string& there : {path, real}) {
            of_launch.add(there, dispatch.venue.sandboxed ? here : real_path(here));
        }
    }
}

Dispatch Berth::settle(const Job& job) const {
    auto dispatch = renamed(job.dispatch, of_launch).get<Dispatch>();
    dispatch.readable.push_back(cache);
    make_folders(dispatch.directory);
    for (const Row& paths : {dispatch.writable, dispatch.state, dispatch.caches}) {
        for (const std::string& path : paths) {
            if (std::error_code ignored; path.ends_with('/')) {
                fs::create_directories(path, ignored);
            }
        }
    }
    return dispatch;
}

}  // namespace squads::remote
