#include "settings.hpp"

#include <fmt/format.h>

#include <squads/support/field.hpp>

namespace squads::gates {
namespace {

// Finds a setting by its key in config.yaml, or by its variable without the prefix.
using Lookup = std::function<Field(const char* key, const char* variable)>;

// A config file, or the environment.
struct Layer {
    Lookup team;
    Lookup hooks;
    fs::path base;  // Of relative paths.
    bool is_projects = false;
};

bool is_on(const Field& field) {
    const std::string word = field.is_text() ? fold_case(field.text()) : "";
    return word == "1" || word == "on" || (word != "0" && word != "off" && field.yes_or_no());
}

class Reader {
public:
    explicit Reader(const Places& places) : places_(places) {}

    void read_config(const fs::path& path, bool is_projects) {
        if (!is_file(path)) {
            return;
        }
        const Document document = Document::load(path);
        const Field team = Field(document)["team"];
        if (!team.is_map()) {
            return;
        }
        constexpr std::string_view keys[] = {
            "enabled", "dir", "timeoutMs", "failureAction", "maxReopensPerTask", "followupOwner"};
        if (team["hooks"]) {
            team["hooks"].allow_only(keys);
        }
        read({[&](const char* key, const char*) { return team[key]; },
              [&](const char* key, const char*) { return team["hooks"][key]; }, places_.project,
              is_projects});
    }

    void read_environment() {
        // A Field points into its document and its key.
        std::map<std::string, Document> documents;
        const Lookup find = [&](const char*, const char* ending) {
            const std::string name = spelling_in_use(ending);
            const std::string value = environment(name.c_str());
            const Json entry = trim(value).empty() ? Json::object() : Json{{name, trim(value)}};
            const auto& [key, document] =
                *documents
                     .try_emplace(name, "the environment", to_text(entry), Document::Syntax::Yaml)
                     .first;
            return Field(document)[key];
        };
        read({find, find, places_.current});
    }

    Choices choices() const {
        Choices choices = choices_;
        if (choices.folder.path.empty() && !root_.path.empty()) {
            choices.folder = {root_.path / "_hooks", root_.by_project};
        }
        return choices;
    }

private:
    static std::string spelling_in_use(const char* ending) {
        const std::string first = fmt::format("{}{}", variable_prefixes[0], ending);
        return trim(environment(first.c_str())).empty()
                   ? fmt::format("{}{}", variable_prefixes[1], ending)
                   : first;
    }

    NamedFolder folder_in(const Field& field, const Layer& layer) const {
        const std::string path = field.nonblank_text();
        return {(path.starts_with("~/") ? places_.user.parent_path() / path.substr(2)
                                        : layer.base / path)
                    .lexically_normal(),
                layer.is_projects};
    }

    void read(const Layer& layer) {
        Settings& settings = choices_.settings;
        if (const Field field = layer.team("style", "STYLE")) {
            settings.style = field.text();
        }
        if (const Field field = layer.team("rootDir", "ROOT_DIR")) {
            root_ = folder_in(field, layer);
        }
        if (const Field field = layer.hooks("enabled", "HOOKS_ENABLED")) {
            choices_.enabled = is_on(field);
        }
        if (const Field field = layer.hooks("dir", "HOOKS_DIR")) {
            choices_.folder = folder_in(field, layer);
        }
        if (const Field field = layer.hooks("timeoutMs", "HOOK_TIMEOUT_MS")) {
            settings.timeout_ms = field.whole_number(1, 86'400'000);
        }
        if (const Field field = layer.hooks("failureAction", "HOOKS_FAILURE_ACTION")) {
            settings.failure_action = field.choice<FailureAction>();
        }
        if (const Field field = layer.hooks("maxReopensPerTask", "HOOKS_MAX_REOPENS_PER_TASK")) {
            settings.max_reopens_per_task = field.whole_number(0, 1000);
        }
        if (const Field field = layer.hooks("followupOwner", "HOOKS_FOLLOWUP_OWNER")) {
            settings.followup_owner = field.choice<FollowupOwner>();
        }
    }

    const Places& places_;
    Choices choices_;
    NamedFolder root_;
};

}  // namespace

Choices read_choices(const Places& places) {
    Reader reader(places);
    reader.read_config(places.user / "config.yaml", false);
    if (places.project / ".squad" != places.user) {
        reader.read_config(places.project / ".squad/config.yaml", true);
    }
    reader.read_environment();
    return reader.choices();
}

}  // namespace squads::gates
