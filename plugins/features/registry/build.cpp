#include <fmt/format.h>

#include <squads/support/field.hpp>
#include <squads/support/format.hpp>

#include "commands.hpp"
#include "source.hpp"

namespace squads::registry {
namespace {

constexpr const char* index_name = "index.json";

// In order. Hidden folders, such as .github, hold files of other kinds.
void find_recipes(const fs::path& root, const fs::path& below, std::vector<fs::path>& found) {
    for (const std::string& name : names_in(root / below)) {
        const fs::path path = below / name;
        if (name.starts_with('.') || path == index_name) {
            continue;
        }
        if (is_folder(root / path) && !fs::is_symlink(root / path)) {
            find_recipes(root, path, found);
        } else if (Document::syntax_of(name)) {
            found.push_back(path);
        }
    }
}

std::string as_relative_url(const fs::path& path) {
    std::string url;
    for (const unsigned char byte : path.native()) {
        const bool plain =
            byte < 0x80 && (std::isalnum(byte) != 0 || std::strchr("/-_.", byte) != nullptr);
        url += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return url;
}

// An index that does not parse is not rewritten: it holds what its keeper has typed.
Json earlier_index(const fs::path& path) {
    if (!fs::exists(path)) {
        return {{"version", 1}, {"recipes", Json::array()}};
    }
    const Document document = Document::load(path);
    for (const Field& entry : Field(document)["recipes"].items()) {
        entry["name"].text();
    }
    return document.root();
}

Json entry_for(const Host& host, const fs::path& root, const fs::path& file, const Row& siblings) {
    const std::string shown = display_path(root / file, host.places().current);
    const std::string name = file.stem();
    if (const std::string fault = fault_in_name(name); !fault.empty()) {
        throw invalid("bad_name", fmt::format("{}: '{}' cannot be a recipe's name", shown, name),
                      fault);
    }
    const std::string bytes = read_file(root / file, max_input_bytes);
    const std::string text = normalise_text(bytes, shown);
    const Reply checked = host.call("recipes.adopt", {{"name", name},
                                                      {"text", text},
                                                      {"file", shown},
                                                      {"dryRun", true},
                                                      {"siblings", siblings}});
    return {{"name", name},
            {"url", as_relative_url(file)},
            {"description", checked.data["description"]},
            {"sha256", sha256_of(bytes)}};
}

}  // namespace

Reply build_index(const Host& host, const BuildRequest& request) {
    const fs::path root = (host.places().current / request.folder).lexically_normal();
    if (!is_folder(root)) {
        throw invalid("not_found", fmt::format("there is no folder {}", root.string()),
                      "Name the folder that holds the recipes.");
    }
    std::vector<fs::path> files;
    find_recipes(root, "", files);
    if (files.empty()) {
        throw invalid("usage", fmt::format("there is no .json or .yaml file in {}", root.string()),
                      "Name the folder that holds the recipes.");
    }
    Json index = earlier_index(root / index_name);
    std::map<std::string, Json> earlier;
    Json entries = Json::array();
    for (const Json& entry : index["recipes"]) {
        earlier.emplace(entry["name"].get<std::string>(), entry);
    }
    std::map<std::string, fs::path> names;
    Row siblings;
    for (const fs::path& file : files) {
        if (const auto [other, is_new] = names.emplace(file.stem(), file); !is_new) {
            throw invalid("ambiguous",
                          fmt::format("both {} and {} are called '{}'", other->second.string(),
                                      file.string(), other->first),
                          "Remove or rename one.");
        }
        siblings.push_back(root / file);
    }
    for (const fs::path& file : files) {
        const auto kept = earlier.extract(file.stem());
        entries.push_back(kept ? kept.mapped() : Json::object());
        entries.back().update(entry_for(host, root, file, siblings));
    }
    // Those that are hosted elsewhere have no file here.
    for (const auto& [name, entry] : earlier) {
        if (to_text(entry.value("url", Json())).find("://") != std::string::npos) {
            entries.push_back(entry);
        }
    }
    index["recipes"] = entries;
    replace_file(root / index_name, to_text(index, 2) + "\n");
    const std::string shown = display_path(root / index_name, host.places().current);
    return {.data = {{"path", root / index_name}, {"recipes", entries}},
            .view = {view::text(fmt::format("Wrote {}, with {}.", shown,
                                            format_count(entries.size(), "recipe"))),
                     view::note("Try it: squads search --index " + shell_quote(shown))}};
}

}  // namespace squads::registry
