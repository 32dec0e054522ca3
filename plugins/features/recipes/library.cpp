#include "library.hpp"

#include <fmt/format.h>

namespace squads::recipes {
namespace {

bool is_among(const fs::path& path, const std::vector<fs::path>& paths) {
    return std::ranges::any_of(paths, [&](const fs::path& other) {
        std::error_code missing;
        return fs::equivalent(path, other, missing);
    });
}

void refuse_url(const std::string& target) {
    if (target.starts_with("http://") || target.starts_with("https://")) {
        throw invalid("unsupported",
                      fmt::format("recipes are not fetched from the web: {}", target),
                      "Download it, read it, and give its path.");
    }
}

}  // namespace

fs::path project_recipes(const Places& places) {
    return places.workspace / ".squad/recipes";
}

fs::path user_recipes(const Places& places) {
    return places.user / "recipes";
}

void Library::scan(const char* source, const fs::path& folder) {
    for (const std::string& name : names_in(folder)) {
        if (!name.starts_with('.') && Document::syntax_of(name)) {
            files_.push_back({fs::path(name).stem(), source, folder / name});
        }
    }
}

Library::Library(const Places& places, const Row& published) : places_(places) {
    for (const fs::path path : published) {
        files_.push_back({path.stem(), "file", path});
    }
    scan("built-in", places.data / "recipes");
}

Library::Library(const Places& places) : places_(places) {
    if (project_recipes(places) != user_recipes(places)) {
        scan("project", project_recipes(places));
    }
    // A worktree also sees recipes that are only in the main checkout.
    if (places.project != places.workspace) {
        scan("project", places.project / ".squad/recipes");
    }
    scan("user", user_recipes(places));
    scan("built-in", places.data / "recipes");
}

std::vector<RecipeFile> Library::visible() const {
    std::vector<RecipeFile> files = files_;
    std::ranges::stable_sort(files, {}, &RecipeFile::name);
    files.erase(std::ranges::unique(files, {}, &RecipeFile::name).begin(), files.end());
    return files;
}

std::optional<RecipeFile> Library::find(const std::string& target) const {
    return find(target, {});
}

std::optional<RecipeFile> Library::find(const std::string& target,
                                        const std::vector<fs::path>& children) const {
    refuse_url(target);
    const RecipeFile* found = nullptr;
    for (const RecipeFile& file : files_) {
        if (file.name != target || is_among(file.path, children)) {
            continue;
        }
        if (found != nullptr && found->path.parent_path() == file.path.parent_path()) {
            throw invalid("ambiguous",
                          fmt::format("both {} and {} are called '{}'", found->path.string(),
                                      file.path.string(), target),
                          "Remove or rename one.");
        }
        found = found == nullptr ? &file : found;
    }
    if (found != nullptr) {
        return *found;
    }
    const fs::path beside = children.empty() ? places_.current : children.back().parent_path();
    for (const fs::path& base : {beside, places_.current, places_.workspace}) {
        if (const fs::path path = (base / target).lexically_normal(); is_file(path)) {
            return RecipeFile{path.stem(), "file", path};
        }
    }
    return std::nullopt;
}

RecipeFile Library::get(const std::string& target) const {
    std::optional<RecipeFile> file = find(target);
    if (!file) {
        throw invalid("unknown_target", fmt::format("there is no recipe '{}'", target),
                      suggestion(target));
    }
    return std::move(*file);
}

std::string Library::suggestion(const std::string& target) const {
    Row names;
    for (const RecipeFile& file : visible()) {
        names.push_back(file.name);
    }
    return suggest(target, names);
}

Recipe Library::load(const RecipeFile& file) const {
    std::vector<fs::path> children;
    return load(file.path, children);
}

Recipe Library::load(const fs::path& path, std::vector<fs::path>& children) const {
    return complete(read_recipe(Document::load(display_path(path, places_.current))), path,
                    children);
}

Recipe Library::complete(Recipe recipe, const fs::path& path) const {
    std::vector<fs::path> children;
    return complete(std::move(recipe), path, children);
}

Recipe Library::complete(Recipe recipe, const fs::path& path,
                         std::vector<fs::path>& children) const {
    if (recipe.extends.empty()) {
        return recipe;
    }
    const Field extends = Field(recipe.document())["extends"];
    children.push_back(path);
    std::optional<RecipeFile> parent;
    try {
        parent = find(recipe.extends, children);
        parent = parent ? parent : find(recipe.extends);
    } catch (const Error& error) {
        extends.refuse(error.problem().code, error.what(), error.problem().hint);
    }
    if (!parent) {
        extends.refuse("unknown_target",
                       fmt::format("there is no recipe '{}' to extend", recipe.extends),
                       suggestion(recipe.extends));
    }
    if (is_among(parent->path, children)) {
        std::string chain;
        for (const fs::path& child : children) {
            chain += child.filename().string() + " -> ";
        }
        extends.refuse("cycle", fmt::format("'extends' goes round in a cycle: {}{}", chain,
                                            parent->path.filename().string()));
    }
    if (children.size() == max_nesting) {
        extends.refuse("limit",
                       fmt::format("'extends' goes deeper than the limit of {}", max_nesting));
    }
    return extend(load(parent->path, children), std::move(recipe));
}

}  // namespace squads::recipes
