#include "style.hpp"

#include <fmt/format.h>

#include <squads/support/field.hpp>

#include "names.hpp"

namespace squads::teams {
namespace {

class Styles {
public:
    Styles(const Places& places, const Settings& settings) {
        std::vector<fs::path> folders{places.project / ".squad/styles", places.user / "styles"};
        for (const fs::path& root : settings.roots) {
            folders.push_back(root / "_styles");
        }
        folders.push_back(places.data / "styles");
        for (const fs::path& folder : folders) {
            for (const fs::path file : names_in(folder)) {
                if (Document::syntax_of(file) && is_word(file.stem().string())) {
                    files_.emplace(fold_case(file.stem().string()), folder / file);
                }
            }
        }
        plain_ = places.data / "styles/normal.json";
    }

    Row names() const {
        Row names;
        for (const auto& [name, path] : files_) {
            names.push_back(name);
        }
        return names;
    }

    Style load(const std::string& name) const {
        const auto found = files_.find(fold_case(name));
        if (found == files_.end()) {
            throw invalid("unknown_style", fmt::format("there is no style '{}'", name),
                          suggest(name, names()));
        }
        return read(found->second, {});
    }

private:
    Style base_of(const Field& extends, std::vector<fs::path> chain) const {
        if (!extends) {
            return chain.back() == plain_ ? Style() : read(plain_, {});
        }
        const auto found = files_.find(fold_case(extends.text()));
        if (found == files_.end()) {
            extends.refuse("unknown_style", fmt::format("there is no style '{}'", extends.text()),
                           suggest(extends.text(), names()));
        }
        // One that replaces a built-in style can extend it.
        const fs::path built_in = plain_.parent_path() / (found->first + ".json");
        const fs::path base =
            found->second == chain.back() && is_file(built_in) ? built_in : found->second;
        if (std::ranges::count(chain, base) > 0) {
            extends.refuse("cycle", "the styles extend each other in a circle",
                           "Let one of them extend `normal`.");
        }
        return read(base, std::move(chain));
    }

    Style read(const fs::path& path, std::vector<fs::path> chain) const {
        const Document document = Document::load(path);
        const Field root(document);
        chain.push_back(path);
        Style style = base_of(root["extends"], std::move(chain));
        for (const auto& [key, text] : {std::pair{"leaderTitle", &style.lead},
                                        {"memberPrefix", &style.prefix},
                                        {"joinedVerb", &style.joined},
                                        {"leftVerb", &style.left},
                                        {"killedVerb", &style.killed}}) {
            if (const Field given = root["strings"][key]) {
                *text = printable_line(clip(given.text(), 100));
            }
        }
        if (const Field needs_name = root["naming"]["requireExplicitSpawnName"]) {
            style.needs_name = needs_name.yes_or_no();
        }
        const Field strategy = root["naming"]["autoNameStrategy"];
        if (strategy["pool"] || (strategy["kind"] && strategy["kind"].text() != "pool")) {
            style.pool = strategy["pool"].texts();
            std::ranges::transform(style.pool, style.pool.begin(), as_teammate_name);
        }
        if (const Field fallback = strategy["fallbackBase"]) {
            style.fallback = as_teammate_name(fallback.text());
        }
        return style;
    }

    std::map<std::string, fs::path> files_;
    fs::path plain_;
};

fs::path settings_folder(const Places& places, bool user) {
    return user ? places.user : places.project / ".squad";
}

Reply list_styles(const Host& host, const Styles& styles, const std::string& current) {
    std::vector<Row> rows;
    for (const std::string& name : styles.names()) {
        try {
            const Style style = styles.load(name);
            rows.push_back({name == fold_case(current) ? "*" : "", name, style.lead,
                            style.shown(style.pool.empty() ? style.fallback : style.pool[0])});
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }
    return {.data = {{"style", current}, {"styles", styles.names()}},
            .view = {view::table({"", "style", "lead", "teammate"}, std::move(rows))}};
}

}  // namespace

Style current_style(const Host& host) {
    try {
        const Settings settings = load_settings(host.places());
        return Styles(host.places(), settings).load(settings.style);
    } catch (const Error& error) {
        host.warn(
            fmt::format("names are shown plainly: {}. {}", error.what(), error.problem().hint));
        return {};
    }
}

Reply choose_style(const Host& host, const StyleRequest& request) {
    const Settings settings = load_settings(host.places());
    const Styles styles(host.places(), settings);
    if (request.name.empty() || request.name == "list") {
        return list_styles(host, styles, settings.style);
    }
    styles.load(request.name);
    const std::string name = fold_case(request.name);
    const fs::path path =
        host.call("config.set", {{"key", "team.style"}, {"value", name}, {"user", request.user}})
            .data.at("path");
    return {.data = {{"style", name}, {"path", path}},
            .view = {view::text(fmt::format("Set the style {} in {}", name,
                                            display_path(path, host.places().current)))}};
}

Reply create_style(const Host& host, const StyleRequest& request) {
    if (!is_word(request.name) || request.name == "list" || request.name == "init") {
        throw invalid("bad_name", fmt::format("'{}' cannot name a style", request.name),
                      "Use letters, digits, '-' and '_'.");
    }
    const Style base = Styles(host.places(), load_settings(host.places())).load(request.extends);
    const Json content{
        {"extends", request.extends},
        {"strings",
         {{"leaderTitle", base.lead},
          {"memberPrefix", base.prefix},
          {"joinedVerb", base.joined},
          {"leftVerb", base.left},
          {"killedVerb", base.killed}}},
        {"naming", {{"autoNameStrategy", {{"pool", base.pool}, {"fallbackBase", base.fallback}}}}}};
    const fs::path path =
        settings_folder(host.places(), request.user) / "styles" / (request.name + ".json");
    const std::string shown = display_path(path, host.places().current);
    make_folders(path.parent_path());
    if (!create_file(path, to_text(content, 2) + "\n")) {
        throw invalid("exists", shown + " exists already", "Edit it, or choose another name.");
    }
    return {.data = {{"style", request.name}, {"path", path}},
            .view = {view::text("Wrote " + shown),
                     view::note("Edit it, then: squads team style " + request.name)}};
}

Reply style_names(const Host& host, const Nothing&) {
    return {.data = Styles(host.places(), load_settings(host.places())).names()};
}

}  // namespace squads::teams
