#include "settings.hpp"

#include <squads/support/field.hpp>

namespace squads::trackers {
namespace {

void read_text(const Field& section, std::string_view key, std::string& value) {
    if (const Field field = section[key]) {
        value = field.json().is_number() ? to_text(field.json()) : std::string(trim(field.text()));
    }
}

// The user's server and project mean nothing to another type of tracker.
void read_choice(const Field& section, Choice& choice) {
    if (const Field field = section["type"]) {
        const std::string type = fold_case(trim(field.text()));
        choice = choice.type.empty() || choice.type == type ? choice : Choice();
        choice.type = type;
    }
    read_text(section, "host", choice.host);
    read_text(section, "workspace", choice.workspace);
    read_text(section, "project", choice.project);
    read_text(section, "repository", choice.repository);
}

}  // namespace

Settings load_settings(const Places& places) {
    Settings settings;
    for (const fs::path& folder : {places.user, places.project / ".squad"}) {
        if (!is_file(folder / "config.yaml")) {
            continue;
        }
        const Document document = Document::load(folder / "config.yaml");
        const Field root(document);
        if (!root) {
            continue;
        }
        if (const Field tracker = root["tracker"]) {
            read_choice(tracker, settings.tracker);
            read_text(tracker, "readyLabel", settings.ready_label);
            read_text(tracker, "issueType", settings.issue_type);
        }
        if (const Field pulls = root["pullRequests"]) {
            read_choice(pulls, settings.pulls);
            read_text(pulls, "remote", settings.remote);
            read_text(pulls, "base", settings.base);
            settings.draft = pulls["draft"] ? pulls["draft"].yes_or_no() : settings.draft;
        }
    }
    if (settings.tracker.type == "none") {
        settings.tracker = {};
    }
    return settings;
}

}  // namespace squads::trackers
