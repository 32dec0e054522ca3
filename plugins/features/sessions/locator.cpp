#include "locator.hpp"

namespace squads::sessions {

// A folder may be gone or closed to us, and its process is still to be listed.
const fs::path& Locator::project_of(const fs::path& folder) {
    const auto [entry, is_new] = projects_.try_emplace(folder, folder);
    try {
        if (is_new) {
            entry->second = host_.get<Places>("host.places", {{"folder", folder}}).project;
        }
    } catch (const Error& error) {
        host_.debug(error.what());
    }
    return entry->second;
}

bool Locator::is_here(const fs::path& folder) {
    const fs::path& project = host_.places().project;
    return std::ranges::mismatch(project, folder).in1 == project.end() ||
           project_of(folder) == project;
}

std::map<std::string, std::optional<std::string>> squads_of(const Host& host,
                                                            const std::set<std::string>& folders) {
    std::map<std::string, std::optional<std::string>> squads;
    const Json names = folders.empty()
                           ? Json()
                           : host.call("squads.detect", {{"folders", folders}}).data["squads"];
    for (const std::string& folder : folders) {
        const Json& name = names.at(squads.size());
        name.get_to(squads[folder]);
    }
    return squads;
}

bool project_has(const Host& host, std::initializer_list<const char*> marks) {
    const Places& places = host.places();
    std::error_code ignored;
    return !fs::equivalent(places.project, places.user.parent_path(), ignored) &&
           std::ranges::any_of(
               marks, [&](const char* mark) { return fs::exists(places.project / mark, ignored); });
}

}  // namespace squads::sessions
