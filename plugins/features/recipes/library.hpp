// Where recipes are found: the project's, then the user's, then the built-in ones.
#pragma once

#include <squads/host.hpp>

#include "recipe.hpp"

namespace squads::recipes {

struct RecipeFile {
    std::string name;
    std::string source;  // project, user, built-in, or file for one given by its path.
    fs::path path;
};

fs::path project_recipes(const Places& places);
fs::path user_recipes(const Places& places);

class Library {
public:
    explicit Library(const Places& places);

    // As whoever adds them from a registry would have it: these files, then the built-in ones.
    Library(const Places& places, const Row& published);

    // By name, without those that are overridden.
    std::vector<RecipeFile> visible() const;

    // A name or a path.
    std::optional<RecipeFile> find(const std::string& target) const;
    RecipeFile get(const std::string& target) const;

    // With everything that it extends merged in.
    Recipe load(const RecipeFile& file) const;

    // The same for one that is yet to be saved at that path.
    Recipe complete(Recipe recipe, const fs::path& path) const;

private:
    void scan(const char* source, const fs::path& folder);

    // It passes over `children`, so that a project's "feature" can extend the built-in one.
    std::optional<RecipeFile> find(const std::string& target,
                                   const std::vector<fs::path>& children) const;
    Recipe load(const fs::path& path, std::vector<fs::path>& children) const;
    Recipe complete(Recipe recipe, const fs::path& path, std::vector<fs::path>& children) const;
    std::string suggestion(const std::string& target) const;

    const Places& places_;
    std::vector<RecipeFile> files_;  // In order of precedence.
};

}  // namespace squads::recipes
