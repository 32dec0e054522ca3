#include "remote.hpp"

#include <charconv>
#include <regex>
#include <squads/support/git.hpp>
#include <squads/support/secrets.hpp>

namespace squads::trackers {
namespace {

struct Location {
    std::string host;
    std::string path;
};

// Git takes both "scheme://user@host:port/path" and "user@host:path".
Location location_of(const std::string& url) {
    static const std::regex whole(R"(\w+://(?:[^/]*@)?([^/:]+)(?::\d*)?/*(.*?)(?:\.git)?/*)");
    static const std::regex brief(R"((?:[^/:]*@)?([^/:]+):/?(.*?)(?:\.git)?/*)");
    const std::string text = clip(url, 1000);
    std::smatch match;
    return std::regex_match(text, match, text.find("://") == std::string::npos ? brief : whole)
               ? Location{fold_case(match.str(1)), match.str(2)}
               : Location{};
}

// The HTTP library has this too, but is not loaded until a server is asked.
std::string decoded(std::string name) {
    for (size_t at = name.find('%'); at != std::string::npos && at + 2 < name.size();
         at = name.find('%', at + 1)) {
        unsigned char byte = 0;
        const char* digits = &name[at + 1];
        if (std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            name.replace(at, 3, 1, static_cast<char>(byte));
        }
    }
    return name;
}

std::optional<Choice> match_remote(const std::string& text, const Row& patterns, Choice choice) {
    for (const std::string& pattern : patterns) {
        if (std::smatch match; std::regex_match(text, match, std::regex(pattern))) {
            choice.workspace = decoded(match.str(1));
            choice.project = decoded(match.str(2));
            choice.repository = decoded(match.str(3));
            return choice;
        }
    }
    return std::nullopt;
}

Choice recognise(const Host& host, const Settings& settings, const Offers& offers,
                 const Location& remote) {
    for (const auto& [type, info] : offers) {
        if (auto found =
                match_remote(remote.host + "/" + remote.path, info.remotes, {type, info.address})) {
            return *found;
        }
        if (info.own_remotes.empty()) {
            continue;
        }
        for (const std::string& address :
             {settings.pulls.type == type ? settings.pulls.host : "",
              settings.tracker.type == type ? settings.tracker.host : "",
              users_address(host.places(), type)}) {
            const bool is_there =
                !remote.host.empty() && location_of(origin_of_address(address)).host == remote.host;
            if (auto found = is_there ? match_remote(remote.path, info.own_remotes, {type, address})
                                      : std::nullopt) {
                return *found;
            }
        }
    }
    return {};
}

}  // namespace

// As it was typed, and else as `insteadOf` rewrites it.
Choice recognise_remote(const Host& host, const Settings& settings, const Offers& offers) {
    if (!find_program("git")) {
        return {};
    }
    const Git git(host, host.places().workspace);
    for (const Row& question : {Row{"config", "--get", "remote." + settings.remote + ".url"},
                                Row{"remote", "get-url", "--", settings.remote}}) {
        const std::optional<std::string> url = git.ask(question);
        Choice choice = url ? recognise(host, settings, offers, location_of(*url)) : Choice();
        if (!url || !choice.type.empty()) {
            return choice;
        }
    }
    return {};
}

}  // namespace squads::trackers
