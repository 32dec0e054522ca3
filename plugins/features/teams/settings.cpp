#include "settings.hpp"

#include <fmt/format.h>

#include <squads/support/field.hpp>

namespace squads::teams {
namespace {

struct Source {
    Field field;
    const Places& places;
    bool is_variable = false;

    // Keys count seconds, and variables milliseconds.
    std::int64_t duration() const {
        return is_variable ? field.whole_number(0, INT_MAX) : field.seconds_as_ms();
    }

    int count() const { return field.whole_number(0, 10'000); }

    bool flag() const {
        const std::string word = fold_case(field.text());
        return word == "1" || word == "on" || (word != "0" && word != "off" && field.yes_or_no());
    }

    fs::path folder() const {
        const std::string path = field.nonblank_text();
        return path.starts_with("~/") ? places.user.parent_path() / path.substr(2)
                                      : (is_variable ? places.current : places.project) / path;
    }
};

struct Key {
    std::string_view name;
    std::string_view variable;
    void (*read)(const Source&, Settings&);
};

constexpr Key setting_keys[] = {
    {"autoClaim", "DEFAULT_AUTO_CLAIM",
     [](const Source& from, Settings& to) { to.auto_claim = from.flag(); }},
    {"style", "STYLE",
     [](const Source& from, Settings& to) { to.style = trim(from.field.nonblank_text()); }},
    {"rootDir", "ROOT_DIR", [](const Source& from, Settings& to) { to.roots = {from.folder()}; }},
    {"budget", "BUDGET",
     [](const Source& from, Settings& to) { to.budget = from.field.dollars(); }},
    {"maxConcurrency", "MAX_CONCURRENCY",
     [](const Source& from, Settings& to) { to.max_concurrency = from.count(); }},
    {"maxRetries", "MAX_RETRIES",
     [](const Source& from, Settings& to) { to.max_retries = from.count(); }},
    {"timeoutSec", "TIMEOUT_MS",
     [](const Source& from, Settings& to) { to.timeout_ms = from.duration(); }},
    {"idleSec", "IDLE_THRESHOLD_MS",
     [](const Source& from, Settings& to) { to.health.idle_ms = from.duration(); }},
    {"stuckSec", "STALL_THRESHOLD_MS",
     [](const Source& from, Settings& to) { to.health.stuck_ms = from.duration(); }},
    {"maxRepeats", "MAX_REPEATS",
     [](const Source& from, Settings& to) { to.health.repeats = from.count(); }},
    {"maxHops", "MAX_HOPS",
     [](const Source& from, Settings& to) { to.health.hops = from.count(); }}};

void read_team_config(const fs::path& path, const Places& places, Settings& settings) {
    if (!is_file(path)) {
        return;
    }
    const Document document = Document::load(path);
    const Field team = Field(document)["team"];
    if (!team) {
        return;
    }
    std::vector<std::string_view> known{"hooks"};
    for (const Key& key : setting_keys) {
        known.push_back(key.name);
        if (team[key.name]) {
            key.read({team[key.name], places}, settings);
        }
    }
    team.allow_only(known);
}

// Its errors name the variable already, and it has no file or line.
void read_variable(const Key& key, const std::string& name, const Places& places,
                   Settings& settings) {
    const Document document("the environment",
                            name + ": " + to_text(trim(environment(name.c_str()))),
                            Document::Syntax::Yaml);
    const Field field = Field(document)[name];
    try {
        key.read({field, places, true}, settings);
    } catch (const Error& error) {
        throw invalid(
            error.problem().code,
            replace_all(error.what(), document.locate(field.json()) + ": ", "the variable "),
            error.problem().hint);
    }
}

}  // namespace

std::string team_variable(std::string_view ending) {
    for (const char* family : {"INDUS_TEAMS_", "PI_TEAMS_"}) {
        if (std::string name = family + std::string(ending);
            !trim(environment(name.c_str())).empty()) {
            return name;
        }
    }
    return {};
}

Settings load_settings(const Places& places) {
    const fs::path home = places.user.parent_path();
    Settings settings{.roots = {home / ".indusagi/agent/teams", home / ".pi/agent/teams"}};
    read_team_config(places.user / "config.yaml", places, settings);
    read_team_config(places.project / ".squad/config.yaml", places, settings);
    for (const Key& key : setting_keys) {
        if (const std::string name = team_variable(key.variable); !name.empty()) {
            read_variable(key, name, places, settings);
        }
    }
    return settings;
}

}  // namespace squads::teams
