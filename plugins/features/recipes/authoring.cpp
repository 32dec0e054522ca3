#include "authoring.hpp"

#include <fmt/format.h>

#include "library.hpp"
#include "writer.hpp"

namespace squads::recipes {
namespace {

constexpr const char* starter =
#include "starter.yaml.inc"
    ;

}  // namespace

fs::path destination(const Places& places, const std::string& name, const SaveRequest& request) {
    fs::path folder = !request.to.empty() ? places.current / request.to
                      : request.project   ? project_recipes(places)
                                          : user_recipes(places);
    if (!request.to.empty() && !is_folder(folder) && !request.to.ends_with('/')) {
        return folder;
    }
    // A second file of that name, in the other syntax, would make the name ambiguous.
    for (const std::string& file : names_in(folder)) {
        if (fs::path(file).stem() == name && Document::syntax_of(file)) {
            return folder / file;
        }
    }
    return folder / (name + (request.yaml ? ".yaml" : ".json"));
}

Reply save_recipe(const Host& host, Recipe recipe, const std::string& name,
                  const SaveRequest& request) {
    if (!is_plain_name(name)) {
        throw invalid("bad_name", fmt::format("'{}' cannot be a recipe's name", name),
                      std::string(plain_name_rule));
    }
    recipe.name = name;
    const Document::Syntax asked = request.yaml ? Document::Syntax::Yaml : Document::Syntax::Json;
    if (request.to == "-") {
        return {.data = parse_json(write_recipe(recipe, Document::Syntax::Json)),
                .view = {view::document(write_recipe(recipe, asked))}};
    }
    const fs::path path = destination(host.places(), name, request).lexically_normal();
    const std::string shown = display_path(path, host.places().current);
    const std::string text = write_recipe(recipe, Document::syntax_of(path).value_or(asked));
    make_folders(path.parent_path());
    if (request.force) {
        replace_file(path, text);
    } else if (!create_file(path, text)) {
        throw invalid("exists", shown + " already exists",
                      "Choose another name, or give --force to replace it.");
    }
    return {.data = {{"name", name}, {"path", path}},
            .view = {view::text("Wrote " + shown),
                     view::note(fmt::format(
                         "Edit it, then try it for free: squads run {} \"a task\" --echo",
                         shell_quote(request.to.empty() ? name : shown)))}};
}

Reply new_recipe(const Host& host, const SaveRequest& request) {
    return save_recipe(host, read_recipe({"starter.yaml", starter, Document::Syntax::Yaml}),
                       request.name.empty() ? "my-recipe" : request.name, request);
}

Reply export_recipe(const Host& host, const SaveRequest& request) {
    const Library library(host.places());
    const RecipeFile file = library.get(request.recipe);
    return save_recipe(host, library.load(file), request.name.empty() ? file.name : request.name,
                       request);
}

}  // namespace squads::recipes
