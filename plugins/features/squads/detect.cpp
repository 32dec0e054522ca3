#include "detect.hpp"

#include <squads/support/git.hpp>
#include <squads/support/ownership.hpp>

#include "project.hpp"

namespace squads::roster {
namespace {

// By the name of the checkout's folder, else by that of its remote.
std::string squad_of_checkout(const Host& host, const fs::path& root,
                              const std::vector<SquadSummary>& squads) {
    const SquadSummary* owner = owner_of(squads, root.filename().native());
    if (owner == nullptr && std::ranges::any_of(squads, [](const SquadSummary& squad) {
            return !squad.repo.empty();
        })) {
        owner = owner_of(
            squads,
            repo_name(Git(host, root).ask({"config", "--get", "remote.origin.url"}).value_or("")));
    }
    return owner == nullptr ? "" : owner->name;
}

// One repository often holds the squads that look after those beside it.
std::string squad_from_beside(const Host& host, const fs::path& root) {
    for (const std::string& name : names_in(root.parent_path())) {
        const Project beside(host, root.parent_path() / name);
        if (std::string found = beside.squad_names().empty()
                                    ? ""
                                    : squad_of_checkout(host, root, beside.summaries(""));
            !found.empty()) {
            return found;
        }
    }
    return {};
}

// It reads each project's squads once, however many folders it is asked about.
class Finder {
public:
    explicit Finder(const Host& host) : host_(host) {}

    Json squad_of(const fs::path& path) {
        const fs::path folder = fs::weakly_canonical(host_.places().current / path);
        Places places = host_.places();
        if (folder.lexically_relative(places.workspace).native().starts_with("..")) {
            places = host_.get<Places>("host.places", {{"folder", folder}});
        }
        const std::string name = detect(places, folder.lexically_relative(places.workspace));
        return name.empty() ? Json() : Json(name);
    }

private:
    struct Known {
        std::vector<SquadSummary> squads;
        std::optional<std::string> of_checkout;
    };

    std::string detect(const Places& places, const std::string& inside) {
        const fs::path& root = places.project;
        if (!projects_.contains(root)) {
            std::vector<SquadSummary> squads = Project(host_, root).summaries("");
            projects_[root].squads = std::move(squads);
        }
        Known& known = projects_[root];
        if (const SquadSummary* owner = owner_of(known.squads, inside)) {
            return owner->name;
        }
        if (!known.of_checkout) {
            known.of_checkout = known.squads.empty() ? squad_from_beside(host_, root)
                                                     : squad_of_checkout(host_, root, known.squads);
        }
        return *known.of_checkout;
    }

    const Host& host_;
    std::map<fs::path, Known> projects_;
};

// A fault in one project leaves the others their answers.
Json detect_each(const Host& host, const std::vector<fs::path>& folders) {
    Finder finder(host);
    Json names = Json::array();
    for (const fs::path& folder : folders) {
        Json& name = names.emplace_back();
        try {
            name = finder.squad_of(folder);
        } catch (const std::exception& error) {
            host.debug(error.what());
        }
    }
    return names;
}

}  // namespace

Reply detect_squad(const Host& host, const DetectRequest& request) {
    if (request.folders) {
        return {.data = {{"squads", detect_each(host, *request.folders)}}};
    }
    const Json name = Finder(host).squad_of(request.folder);
    return {.data = {{"squad", name}},
            .view = name.is_null() ? View() : View{view::document(name.get<std::string>())}};
}

}  // namespace squads::roster
