// The command `update`. It is a surface, as it asks its question on the terminal.
#include <unistd.h>

#include <iostream>
#include <squads/plugin.hpp>

#include "feed.hpp"
#include "installation.hpp"

namespace squads::update {
namespace {

struct Request {
    bool check = false;
    bool yes = false;
    SQUADS_FIELDS(check, yes)
};

struct Result {
    std::string current = SQUADS_VERSION;
    std::string latest;
    bool available = false;
    bool updated = false;
    std::optional<std::string> command;  // For the user to run in our place.
    SQUADS_FIELDS(current, latest, available, updated, command)
};

bool agrees(const Host& host, const std::string& news) {
    if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) {
        throw invalid("unconfirmed", news + ", but there is no terminal to ask on",
                      "Install it with `squads update -y`.");
    }
    host.progress("");
    std::cerr << news << "\nUpdate now? [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    answer = fold_case(trim(answer));
    return answer == "y" || answer == "yes";
}

// The feed's own .deb is fetched and checked; without one, apt's sources must have it.
std::string apt_command(const Host& host, const Release& release) {
    const auto package = release.packages.find(Format::Deb);
    if (package == release.packages.end()) {
        return "sudo apt update && sudo apt install --only-upgrade squads";
    }
    const fs::path file = host.places().cache / fmt::format("squads_{}.deb", release.version);
    host.progress("Downloading");
    make_folders(file.parent_path());
    download(package->second, file);
    return "sudo apt install " + shell_quote(file.native());
}

Reply update(const Host& host, const Request& request) {
    const std::string feed = feed_address(host.places());
    if (feed.empty()) {
        throw invalid(
            "no_feed", "no release feed is set",
            fmt::format("Set update.feed in ~/.squad/config.yaml, or {}.", feed_variable));
    }
    host.progress("Asking the release feed");
    const Release release = fetch_release(feed);
    try {
        remember(host.places(), feed, release.version);
    } catch (const Error& error) {
        host.warn(error.what());
    }
    Result result;
    result.latest = release.version;
    result.available = is_newer(result.latest, result.current);
    const auto say = [&](std::string text) { return Reply{result, {view::text(std::move(text))}}; };
    if (!result.available) {
        return say(fmt::format("squads {} is up to date.", result.current));
    }
    const std::string news =
        fmt::format("Update available: {} → {}", result.current, result.latest);
    if (request.check) {
        return say(news + " (run `squads update`)");
    }
    const Installation installation(host);
    if (const Origin origin = installation.origin(); origin != Origin::Unpacked) {
        const bool is_deb = origin == Origin::Deb;
        result.command = is_deb ? apt_command(host, release) : "git pull && ./dev build";
        return say(fmt::format("{}\n{}:\n  {}", news,
                               is_deb ? "This squads is a Debian package. Run"
                                      : "This squads was built in a checkout. There, run",
                               *result.command));
    }
    if (!release.packages.contains(Format::Tarball)) {
        throw failed("no_package",
                     fmt::format("the feed has no tar.gz of {} for {}", result.latest, platform()),
                     "Build it from source, or tell the feed's owner.");
    }
    if (!request.yes && !agrees(host, news)) {
        return say("Nothing was changed.");
    }
    installation.replace_with(release.version, release.packages.at(Format::Tarball));
    result.updated = true;
    return say(fmt::format("Updated to {}.", result.latest));
}

}  // namespace
}  // namespace squads::update

SQUADS_PLUGIN(plugin, "update", "surface", SQUADS_VERSION,
              "Replaces squads with the newest release of a feed") {
    using enum squads::ArgumentType;
    plugin.operation({"update.install",
                      "",
                      "update",
                      "Set-up",
                      "Install the newest release from your feed",
                      "squads update -c",
                      {{"check", "-c,--check", Flag, "", "Only say whether there is one"},
                       {"yes", "-y,--yes", Flag, "", "Do not ask"}}},
                     squads::update::update);
}
