#include "installation.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <squads/support/locked_file.hpp>

namespace squads::update {
namespace {

constexpr const char* releases_folder = "lib/squads-releases";
constexpr const char* command_path = "bin/squads";

Error unusable(std::string_view cause) {
    return failed("bad_release", fmt::format("the release cannot be used: {}", clip(cause, 400)),
                  "Nothing was changed. Tell the feed's owner.");
}

void sync_tree(const fs::path& tree) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree)) {
        if (!entry.is_symlink() && (entry.is_regular_file() || entry.is_directory())) {
            sync_path(entry.path());
        }
    }
    sync_path(tree);
}

}  // namespace

Installation::Installation(const Host& host)
    : host_(host), prefix_(host.places().programs.parent_path().parent_path()) {
    if (prefix_.parent_path().native().ends_with(std::string("/") + releases_folder)) {
        prefix_ = prefix_.parent_path().parent_path().parent_path();
    }
}

ProcessResult Installation::run(Row argv) const {
    const ProcessRequest request{std::move(argv), "/", 120'000};
    return host_.get<ProcessResult>("process.run", request);
}

Origin Installation::origin() const {
    if (is_file(prefix_ / "CMakeCache.txt")) {
        return Origin::Checkout;
    }
    return find_program("dpkg-query") &&
                   run({"dpkg-query", "--search", prefix_ / command_path}).exit_status == 0
               ? Origin::Deb
               : Origin::Unpacked;
}

void Installation::unpack(const Package& package, const fs::path& work,
                          const fs::path& tree) const {
    host_.progress("Downloading");
    make_folders(tree);
    download(package, work / "archive");
    host_.progress("Unpacking");
    const ProcessResult result =
        run({"tar", "--extract", "--gzip", "--file", work / "archive", "--directory", tree,
             "--strip-components=1", "--no-same-owner", "--no-same-permissions"});
    if (result.exit_status != 0) {
        throw unusable(one_line(result.errors));
    }
}

void Installation::try_out(const fs::path& tree, const std::string& version) const {
    const fs::path command = tree / command_path;
    if (!is_file(command) || ::access(command.c_str(), X_OK) != 0) {
        throw unusable(fmt::format("it has no program {}", command_path));
    }
    const auto ask = [&](Row argv) {
        argv.insert(argv.begin(), command);
        const ProcessResult result = run(std::move(argv));
        if (result.exit_status != 0) {
            throw unusable("it does not run here: " + one_line(result.errors + result.output));
        }
        return result.output;
    };
    if (const std::string said = one_line(ask({"--version"})); said != "squads " + version) {
        throw unusable(fmt::format("it should be {}, but says '{}'", version, said));
    }
    // This loads every plugin, and so finds a library that the system lacks.
    const auto listing = parse_json_if_any(ask({"plugin", "list", "--json"}));
    if (!listing.is_object()) {
        throw unusable("it does not list its plugins");
    }
    const auto inventory = listing.get<Inventory>();
    for (const SkippedPlugin& plugin : inventory.skipped) {
        if (fs::path(plugin.path).native().starts_with(tree.native())) {
            throw unusable(fs::path(plugin.path).filename().string() + ": " + plugin.reason);
        }
    }
    if (std::ranges::count(inventory.plugins, "update", &PluginEntry::name) == 0) {
        throw unusable("it lacks the plugin update");
    }
}

bool Installation::is_usable(const fs::path& tree, const std::string& version) const {
    try {
        try_out(tree, version);
        return true;
    } catch (const Error&) {
        return false;
    }
}

// The first update finds the program itself there. That moves to bin/squads-VERSION, where it still
// finds its files, and where a run that is under way can start it again.
void Installation::link_to(const fs::path& tree) const {
    const fs::path bin = fs::canonical(prefix_ / "bin");
    const fs::path command = prefix_ / command_path;
    const fs::path target = fs::relative(tree, bin) / command_path;
    const auto make_link = [&](const fs::path& link) {
        fs::remove(link);
        fs::create_symlink(target, link);
    };
    if (!fs::is_symlink(command)) {
        const fs::path kept = bin / "squads-" SQUADS_VERSION;
        make_link(kept);
        if (::renameat2(AT_FDCWD, kept.c_str(), AT_FDCWD, command.c_str(), RENAME_EXCHANGE) == 0) {
            sync_path(bin);
            return;
        }
        // Not every file system can exchange.
        fs::remove(kept);
        fs::copy_file(command, kept);
    }
    make_link(bin / ".squads.new");
    fs::rename(bin / ".squads.new", command);
    sync_path(bin);
}

void Installation::replace_with(const std::string& version, const Package& package) const {
    const fs::path releases = prefix_ / releases_folder;
    for (const char* folder : {"bin", "lib"}) {
        if (::access((prefix_ / folder).c_str(), W_OK) != 0) {
            throw failed("not_writable", io_error("write to", prefix_ / folder).what(),
                         "Run `squads update` as the user who installed it.");
        }
    }
    make_folders(releases);
    const Descriptor lock = lock_folder(releases);
    const fs::path work = releases / "unfinished";
    const fs::path tree = releases / fmt::format("{}-{}", version, package.sha256.substr(0, 8));
    fs::remove_all(work);
    try {
        if (!is_usable(tree, version)) {
            unpack(package, work, work / "tree");
            try_out(work / "tree", version);
            sync_tree(work / "tree");
            fs::remove_all(tree);
            fs::rename(work / "tree", tree);
            sync_path(releases);
        }
    } catch (...) {
        fs::remove_all(work);
        throw;
    }
    fs::remove_all(work);
    link_to(tree);
}

}  // namespace squads::update
